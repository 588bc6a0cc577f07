import pytest

from wildtext import WildtextError
from wildtext.registry.hierarchy import Hierarchy, read_tops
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
}
RECORDS = {
    id: new_record(
        id,
        name,
        types=[kind],
        place={"country_code": "FR" if id == "abroad" else "NO"},
        status="inactive" if id == "closed" else "active",
        relationships=[
            *(("parent", parent, "") for parent in parents),
            *(("child", child, "") for child in FAMILY if id in FAMILY[child][2]),
            *([("successor", "elm", "")] if id == "closed" else []),
        ],
    )
    for id, (name, kind, parents, _) in FAMILY.items()
}


@pytest.mark.parametrize("order", [list, reversed])
def test_who_counts_under_whom(order):
    hierarchy = Hierarchy(RECORDS.__getitem__)
    tops = {id: hierarchy.top(id) for id in order(FAMILY)}
    assert tops == {id: top or id for id, (*_, top) in FAMILY.items()}


def test_a_joint_lab_counts_under_the_university_named_beside_it():
    hierarchy = Hierarchy(RECORDS.__getitem__)
    assert hierarchy.top("joint", beside=["joint", "school"]) == "elm"
    assert hierarchy.top("joint", beside=["joint", "elm", "north"]) == "joint"


def test_overrides_carry_all_that_is_below(tmp_path):
    (tmp_path / "tops.csv").write_text("id,top_id\nelm,system\nclinic,\n")
    hierarchy = Hierarchy(RECORDS.__getitem__, read_tops(tmp_path / "tops.csv"))
    tops = [hierarchy.top(id) for id in ("lab", "elm", "clinic", "tech")]
    assert tops == ["system", "system", "clinic", "tech"]


def test_an_override_that_the_registry_lacks_is_refused():
    with pytest.raises(WildtextError, match="'ash', which the registry lacks"):
        Hierarchy(RECORDS.__getitem__, {"elm": "ash"})
