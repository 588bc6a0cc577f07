import gzip
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildtext.common.errors import WildtextError
from wildtext.corpus.dumps.sample import Sample, write_sample
from wildtext.corpus.ingest import Ingest, ingest
from wildtext.registry.formats import mag

LENIENT = Ingest(max_reject_share=1)
# id, normalised name, display name
INSTITUTIONS = [
    (30, "elm university", "Elm Univ."),
    (4, "elm university", "Elm University"),
    (7, "oak lab", 'Oak "Lab'),
]
MENTIONS = [
    (4, "Elm U"),
    (30, "Elm U"),
    (7, "\"Oak, 5' \\N Lab"),
    (7, "NULL"),
    ("", "Ash"),
    (7, ""),
]


def affiliations(width=14):
    middle = {
        10: "12\t99",
        12: "12\t99\t1.5\t2.5",
        13: "12\t11\t99\t1.5\t2.5",
        14: "12\t11\t99\tNZ\t1.5\t2.5",
    }
    return "".join(
        f"{id}\t1\t{normal}\t{name}\tgrid.{id}\thttp://{id}.example\t\t{middle[width]}\t2016-06-24\n"
        for id, normal, name in INSTITUTIONS
    ).encode()


def mentions(rows=MENTIONS, width=6):
    author = "Kim Lee\t" if width == 6 else ""
    return "".join(f"1\t2\t{id}\t1\t{author}{text}\n" for id, text in rows).encode()


def dump(folder, mention_bytes, affiliation_bytes=None, suffix=""):
    (folder / f"PaperAuthorAffiliations.txt{suffix}").write_bytes(mention_bytes)
    (folder / f"Affiliations.txt{suffix}").write_bytes(affiliation_bytes or affiliations())
    return folder


@pytest.mark.parametrize("width", [10, 12, 13, 14])
def test_every_layout_of_affiliations(tmp_path, width):
    (tmp_path / "a").write_bytes(affiliations(width))
    assert mag.read_affiliations(tmp_path / "a").to_pylist()[2] == {
        "id": "7",
        "normalized_name": "oak lab",
        "name": 'Oak "Lab',
        "grid_id": "grid.7",
        "website": "http://7.example",
        "wikipedia": "",
        "paper_count": 12,
        "country": "NZ" if width == 14 else "",
    }


@pytest.mark.parametrize(
    ("width", "suffix", "save"),
    [
        (6, "", bytes),
        (5, "", bytes),
        (6, ".gz", gzip.compress),
        (5, "", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        (6, "", lambda data: data.replace(b"\n", b"\n\n", 2).rstrip(b"\n")),
    ],
    ids=["six", "five", "gzip", "windows", "blank lines"],
)
def test_mentions_are_counted_with_ids_merged_by_name(engine, rows, tmp_path, width, suffix, save):
    dump(tmp_path, save(mentions(width=width)), save(affiliations()), suffix)
    found = ingest(engine, tmp_path, None, Ingest())
    assert rows(found.mentions, "id text count") == [
        ("4", "Elm U", 2),
        ("7", "\"Oak, 5' \\N Lab", 1),
        ("7", "NULL", 1),
    ]
    assert rows(found.institutions, "id label name") == [
        ("30", "4", "Elm University"),
        ("4", "4", "Elm University"),
        ("7", "7", 'Oak "Lab'),
    ]
    assert rows(found.registry, "id country") == [("4", "NZ"), ("7", "NZ")]
    assert dict(rows(found.summary, "outcome rows")) == {"one_id": 4, "no_id": 1, "no_string": 1}


def test_malformed_rows_go_to_rejects_with_file_and_reason(engine, rows, tmp_path):
    bad = b"1\t2\t7\n1\t2\tx7\t1\tKim\tOak\n1\t2\t7\t1\tKim\tCaf\xe9\n1\t2\t99\t1\tKim\tFir\n"
    dump(tmp_path, mentions() + bad, b"8\t1\tcut short\n" + affiliations())
    found = ingest(engine, tmp_path, None, LENIENT)
    file = str(tmp_path / "PaperAuthorAffiliations.txt")
    assert set(rows(found.rejects, "file reason text")) == {
        (file, "3 columns, where the file has 6", "1\t2\t7"),
        (file, "AffiliationId is not a number", "Oak"),
        (file, "not UTF-8", "1\t2\t7\t1\tKim\tCaf\\xe9"),
        (file, "an id is not in the registry", "Fir"),
        (
            str(tmp_path / "Affiliations.txt"),
            "3 columns, where Affiliations.txt has 10, 12, 13 or 14",
            "8\t1\tcut short",
        ),
    }
    assert found.mentions.count_rows() == 3


def test_too_many_rejects_stop_the_run_and_say_why(engine, rows, tmp_path):
    dump(tmp_path, mentions([*MENTIONS, (99, "Fir"), (99, "Fir")]))
    with pytest.raises(WildtextError, match=r"2 of 8 rows .* not in the registry.*'99'.*=keep"):
        ingest(engine, tmp_path, None, Ingest(max_reject_share=0.24))
    assert ingest(engine, tmp_path, None, Ingest(max_reject_share=0.25)).rejects.count_rows() == 1


def test_unknown_ids_can_be_kept_as_classes(engine, rows, tmp_path):
    found = ingest(
        engine, dump(tmp_path, mentions([(99, "Fir")])), None, Ingest(unknown_ids="keep")
    )
    assert rows(found.mentions, "id text") == [("99", "Fir")]
    assert ("99", "99") in rows(found.registry, "id name")


def test_one_named_file_finds_the_affiliations_beside_it(engine, tmp_path):
    file = dump(tmp_path, mentions()) / "PaperAuthorAffiliations.txt"
    assert ingest(engine, file, None, Ingest()).registry.num_rows == 2


def test_a_glob_of_parts_in_two_layouts(engine, rows, tmp_path):
    (tmp_path / "part-1").write_bytes(mentions(width=5))
    (tmp_path / "part-2").write_bytes(gzip.compress(mentions(width=6)))
    (tmp_path / "part-3").write_bytes(b"")
    (tmp_path / "names").write_bytes(affiliations())
    found = ingest(engine, tmp_path / "part-*", tmp_path / "names", Ingest())
    assert ("Elm U", 4) in rows(found.mentions, "text count")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the corpus is empty"),
        (mentions([("", "Ash")]), "the corpus is empty: no row of"),
        (gzip.compress(mentions() * 50)[:-20], "damaged or cut short"),
        (mentions().decode().encode("utf-16"), "UTF-16"),
        (mentions().replace(b"\n", b"\r") * 2, "CR alone"),
    ],
    ids=["empty", "unlabelled", "cut short", "utf-16", "cr"],
)
def test_a_useless_dump_gets_one_line(engine, tmp_path, content, message):
    with pytest.raises(WildtextError, match=message) as error:
        ingest(engine, dump(tmp_path, content), None, Ingest())
    assert "\n" not in str(error.value)


def test_missing_and_swapped_files_get_one_line(engine, tmp_path):
    with pytest.raises(WildtextError, match="does not exist"):
        ingest(engine, tmp_path / "nothing", None, Ingest())
    with pytest.raises(WildtextError, match="is MAG's list of institutions"):
        ingest(engine, dump(tmp_path, mentions()) / "Affiliations.txt", None, Ingest())
    (tmp_path / "Affiliations.txt").unlink()
    with pytest.raises(WildtextError, match=r"no Affiliations\.txt"):
        ingest(engine, tmp_path, None, Ingest())


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([4, 7]),
            st.text(st.characters(codec="utf-8", exclude_characters="\t\r\n"), min_size=1),
        )
    ),
    st.lists(
        st.binary(min_size=1).filter(lambda junk: junk.strip(b"\r") and b"\n" not in junk),
        max_size=3,
    ),
)
def test_any_string_comes_through_and_every_row_is_counted(
    new_engine, rows, tmp_path_factory, labelled, junk
):
    labelled = [(4, "Elm")] * 4 + labelled
    folder = dump(tmp_path_factory.mktemp("dump"), mentions(labelled) + b"\n".join(junk))
    found = ingest(new_engine(), folder, None, LENIENT)
    counted = {(int(id), text): count for id, text, count in rows(found.mentions, "id text count")}
    assert counted == Counter(labelled)
    assert sum(found.summary["rows"].to_pylist()) == len(labelled) + len(junk)


def test_the_sample_is_seeded_and_has_each_kind_of_fault(engine, rows, tmp_path):
    dumps = []
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        (tmp_path / name).mkdir()
        write_sample(tmp_path / name, Sample(institutions=60, largest_class=200), seed)
        dumps.append((tmp_path / name / "PaperAuthorAffiliations.txt").read_text(encoding="utf-8"))
    assert dumps[0] == dumps[1] != dumps[2]
    assert all(fault in dumps[0] for fault in ("#N#", "<sup>", "&nbsp;", "é"))

    found = ingest(engine, tmp_path / "a", None, Ingest())
    assert found.rejects.count_rows() > 0
    assert found.institutions.num_rows > found.registry.num_rows == 60
    assert max(Counter(rows(found.mentions, "text")).values()) > 1, "a conflict"
    sizes = sorted(Counter(rows(found.mentions, "id")).values())
    assert sizes[-1] > 10 * sizes[30], "a long tail"
