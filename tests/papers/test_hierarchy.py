import pytest

from wildtext import Matcher, WildtextError
from wildtext.papers.hierarchy import Hierarchy, read_tops
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

# Each institution's name, type, parents, and the top that it should have if not itself.
FAMILY = {
    "ministry": ("Ministry of Learning", "government", [], None),
    "system": ("Elm State University System", "education", ["ministry"], None),
    "elm": ("Elm State University", "education", ["system"], None),
    "tech": ("Elm Institute of Technology", "education", ["system"], None),
    "school": ("Elm State University School of Medicine", "education", ["elm"], "elm"),
    "lab": ("Snail Laboratory", "facility", ["school", "council"], "elm"),
    "clinic": ("Elm Clinic", "healthcare", ["elm"], "elm"),
    "abroad": ("Elm Overseas Centre", "facility", ["elm"], None),
    "national": ("National Laboratory", "facility", ["system"], None),
    "college": ("Naval College", "education", ["ministry"], None),
    "council": ("Research Council", "government", ["ministry"], None),
    "institute": ("Institute of Pebbles", "facility", ["council"], "council"),
    "academy": ("University of the Council", "education", ["council"], None),
    "hospital": ("Town Hospital", "healthcare", ["institute"], None),
    "federal": ("University of Oak", "education", [], None),
    "north": ("North University of Oak", "education", ["federal"], None),
    "south": ("University College Oak", "education", ["federal"], None),
    "business": ("Oak Business School", "education", ["federal"], None),
    "joint": ("Joint Laboratory", "facility", ["elm", "north"], None),
    "closed": ("Old Elm University", "education", [], "elm"),
    "hen": ("Hen Institute", "facility", ["egg"], None),
    "egg": ("Egg Institute", "facility", ["hen", "unknown"], None),
    "quill": ("Quillon University", "education", [], None),
    "tarn": ("University of Tarnwick", "education", [], None),
    "first": ("First Affiliated Hospital of Quillon University", "healthcare", [], "quill"),
    "named": ("Quillon Medicine", "healthcare", [], "quill"),
    "wing": ("Snail Ward", "healthcare", ["named"], "quill"),
    "klinikum": ("Universitätsklinikum Tarnwick", "healthcare", [], "tarn"),
    "city": ("Tarnwick Medical Center", "healthcare", [], None),
    "adjective": ("Hospital Universitario de Tarnwick", "healthcare", [], None),
    "trust": ("Quillon University Hospitals NHS Trust", "healthcare", [], None),
    "cancer": ("Elm State University Cancer Center", "healthcare", ["system"], None),
    "branch": ("Town Hospital North", "healthcare", ["hospital"], "hospital"),
    "saint": ("St Odo's University Hospital", "healthcare", [], "tarn"),
    "remote": ("St Ulla's University Hospital", "healthcare", [], None),
    "chance": ("Ada Quillon University Hospital", "healthcare", [], None),
}
RELATED = {"named": "quill", "klinikum": "tarn", "city": "tarn", "trust": "quill", "cancer": "elm"}
RELATED |= {"saint": "tarn", "remote": "tarn", "chance": "tarn"}
CITIES = {"remote": "Farby", "chance": "Farby"}
RECORDS = {
    id: new_record(
        id,
        name,
        types=[kind],
        place={
            "name": CITIES.get(id, "Tarnwick"),
            "country_code": "FR" if id == "abroad" else "NO",
        },
        status="inactive" if id == "closed" else "active",
        relationships=[
            *(("parent", parent, "") for parent in parents),
            *(("child", child, "") for child in FAMILY if id in FAMILY[child][2]),
            *([("related", RELATED[id], "")] if id in RELATED else []),
            *([("successor", "elm", "")] if id == "closed" else []),
        ],
    )
    for id, (name, kind, parents, _) in FAMILY.items()
}


@pytest.fixture(scope="module")
def matcher():
    return Matcher.build(registry_table(RECORDS.values()))


def top(hierarchy, *ids, address=""):
    return hierarchy.place(ids, address)[0].top


@pytest.mark.parametrize("order", [list, reversed])
def test_who_counts_under_whom(matcher, order):
    hierarchy = Hierarchy(matcher)
    tops = {id: top(hierarchy, id) for id in order(FAMILY)}
    assert tops == {id: top or id for id, (*_, top) in FAMILY.items()}


def test_a_joint_lab_counts_under_the_university_named_beside_it(matcher):
    assert top(Hierarchy(matcher), "joint", "school") == "elm"
    assert top(Hierarchy(matcher), "joint", "elm", "north") == "joint"


@pytest.mark.parametrize(
    ("id", "named", "expected"),
    [
        ("city", "tarn", "tarn"),
        ("city", "quill", "city"),
        ("trust", "quill", "quill"),
        ("cancer", "elm", "cancer"),
    ],
)
def test_an_associated_hospital_counts_where_the_paper_names_its_university(
    matcher, id, named, expected
):
    assert Hierarchy(matcher).place([id])[0].top_among({id, named}) == expected


@pytest.mark.parametrize(
    ("ids", "address", "expected"),
    [
        (["hospital", "quill"], "Quillon Univ, Town Hosp", "quill"),
        (["hospital"], "Quillon Univ, Town Hosp", "quill"),
        (["hospital"], "Quillon Univ Town Hosp, Tarnwick", "quill"),
        (["hospital"], "Town Hosp, 5 Quillon Univ Rd", "hospital"),
        (["hospital", "quill"], "Town Hospital; Quillon University", "hospital"),
        (["hospital", "quill", "tarn"], "Town Hosp, Quillon Univ, Univ Tarnwick", "hospital"),
        (["first", "tarn"], "Univ Tarnwick, Affiliated Hosp 1", "tarn"),
        (["first"], "Univ Tarnwick Affiliated Hosp 1", "tarn"),
        (["first", "tarn"], "Quillon Univ Hosp 1 and Univ Tarnwick", "quill"),
        (["clinic", "tarn"], "Univ Tarnwick, Outpatient Clin", "elm"),
    ],
)
def test_a_hospital_counts_under_the_university_that_its_address_names(
    matcher, ids, address, expected
):
    assert top(Hierarchy(matcher), *ids, address=address) == expected


def test_overrides_carry_all_that_is_below(matcher, tmp_path):
    (tmp_path / "tops.csv").write_text("id,top_id\nelm,system\nclinic,\ncity,\nfirst,\n")
    hierarchy = Hierarchy(matcher, read_tops(tmp_path / "tops.csv", matcher))
    tops = [top(hierarchy, id, "tarn") for id in ("lab", "elm", "clinic", "tech", "city", "first")]
    assert tops == ["system", "system", "clinic", "tech", "city", "first"]


def test_an_override_that_the_registry_lacks_is_refused(matcher):
    with pytest.raises(WildtextError, match="'ash', which the registry lacks"):
        Hierarchy(matcher, {"elm": "ash"})
