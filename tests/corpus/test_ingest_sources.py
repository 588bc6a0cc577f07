import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wildtext.common.errors import WildtextError
from wildtext.corpus import given_splits
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.ingest import Ingest, ingest
from wildtext.corpus.partition import Partitioning, add_subsets

ELM_ROR, OAK = "https://ror.org/0aaaaaa11", "https://openalex.org/I200000"
ELM = "https://openalex.org/I100000"
KNOWN = [
    {"id": ELM, "ror": ELM_ROR, "display_name": "Elm University", "country_code": "NZ"},
    {"id": OAK, "ror": None, "display_name": "Oak Lab", "country_code": None},
]
NEW_AUTHORS = [
    {
        "institutions": KNOWN,
        "raw_affiliation_strings": ["Elm U", "Oak", "Elm and Oak", "Ash"],
        "affiliations": [
            {"raw_affiliation_string": text, "institution_ids": ids}
            for text, ids in [
                ("Elm U", [ELM]),
                ("Oak", [OAK]),
                ("Elm and Oak", [ELM, OAK]),
                ("Ash", []),
            ]
        ],
    },
    {"institutions": [], "raw_affiliation_strings": [], "affiliations": []},
]
OLD_AUTHORS = [
    {"raw_affiliation_string": "Elm U", "institutions": KNOWN[:1]},
    {"raw_affiliation_string": "Oak", "institutions": KNOWN[1:]},
    {"raw_affiliation_string": "Elm and Oak", "institutions": KNOWN},
    {"raw_affiliation_string": "Ash", "institutions": [{"id": None, "display_name": "Ash"}]},
    {"raw_affiliation_string": None, "institutions": []},
]
RELEASE = {
    "train/train_part.txt": "Elm U\t\telm university\nelm u, nj\t\telm university\noak\t\toak\n",
    "dev/dev.txt": "elm univ\t\telm university\n",
    "dev/dev_osv.txt": "elm u\t\toak\t\t0\n",
    "test/csc_test.txt": "e\t\telm university\n",
    "test/test_osc.txt": "e\t\telm university\t\t0\nash inst\t\tash institute\t\t1\n",
    "test/test_osv.txt": "Ash Inst\t\tash i\t\t1\nash i\t\tfir\t\t0\n",
}


def json_lines(works):
    return "".join(json.dumps(work) + "\n" for work in works).encode()


def write_release(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("authors", [NEW_AUTHORS, OLD_AUTHORS], ids=["new", "old"])
@pytest.mark.parametrize("form", ["jsonl", "gzip", "parquet"])
def test_openalex_snapshots(engine, rows, tmp_path, authors, form):
    works = [{"id": "W1", "authorships": authors}, {"id": "W2", "authorships": []}]
    (tmp_path / "manifest").write_text("{}")
    for day in ("01", "02"):
        part = tmp_path / f"updated_date=2024-01-{day}" / "part_000"
        part.parent.mkdir()
        if form == "parquet":
            pq.write_table(pa.Table.from_pylist(works), part)
        else:
            part.write_bytes((gzip.compress if form == "gzip" else bytes)(json_lines(works)))

    found = ingest(engine, tmp_path, None, Ingest())
    assert rows(found.mentions, "text id count") == [("Elm U", ELM_ROR, 2), ("Oak", OAK, 2)]
    assert rows(found.multi_mentions, "text ids count") == [("Elm and Oak", [OAK, ELM_ROR], 2)]
    assert rows(found.registry, "name id country") == [
        ("Elm University", ELM_ROR, "NZ"),
        ("Oak Lab", OAK, ""),
    ]
    summary = dict(rows(found.summary, "outcome rows"))
    assert summary == {"one_id": 4, "several_ids": 2, "no_id": 2, "no_string": 2}


def write_snapshot(folder, form):
    """The layout of help.openalex.org/access/sync, with 100 mentions of one string."""
    works = [{"id": f"W{number}", "authorships": OLD_AUTHORS[:1]} for number in range(100)]
    for entity, records in {"authors": [{"id": "A1"}], "works": works}.items():
        part = folder / form / entity / "updated_date=2026-08-01" / "part_0000"
        part.parent.mkdir(parents=True)
        (part.parent.parent / "manifest.json").write_text("{}")
        if form == "parquet":
            pq.write_table(pa.Table.from_pylist(records), part)
        else:
            part.write_bytes(json_lines(records))
    log = b"work_id,deleted_date\nhttps://openalex.org/W4245566371,2026-08-14\n"
    (folder / form / "works" / "deleted_ids.csv").write_bytes(log)
    (folder / form / "works" / "deleted_ids.csv.gz").write_bytes(gzip.compress(log))


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
@pytest.mark.parametrize(("inner", "format"), [("works", None), ("", "openalex")])
def test_only_a_snapshots_works_are_read(engine, rows, tmp_path, form, inner, format):
    write_snapshot(tmp_path, form)
    found = ingest(engine, tmp_path / form / inner, None, Ingest(format=format))
    assert rows(found.summary, "outcome rows") == [("one_id", 100)]


def test_a_snapshots_two_copies_are_not_both_counted(engine, tmp_path):
    write_snapshot(tmp_path, "jsonl")
    write_snapshot(tmp_path, "parquet")
    with pytest.raises(WildtextError, match="name one of them"):
        ingest(engine, tmp_path, None, Ingest())


def test_parquet_is_never_cut_like_lines(engine, rows, tmp_path, monkeypatch):
    works = [{"authorships": OLD_AUTHORS[:1]}] * 50
    (tmp_path / "a.jsonl").write_bytes(json_lines(works))
    pq.write_table(pa.Table.from_pylist(works), tmp_path / "b.parquet")
    monkeypatch.setattr("wildtext.common.files.line_pieces.__defaults__", (1000,))
    found = ingest(engine, tmp_path, None, Ingest(format="openalex"))
    assert rows(found.mentions, "text count") == [("Elm U", 100)]


def test_openalex_institutions_as_the_registry_keep_openalex_ids(engine, rows, tmp_path):
    (tmp_path / "works").write_bytes(json_lines([{"authorships": NEW_AUTHORS}]))
    (tmp_path / "institutions").write_bytes(json_lines(KNOWN))
    found = ingest(engine, tmp_path / "works", tmp_path / "institutions", Ingest())
    assert rows(found.mentions, "text id") == [("Elm U", ELM), ("Oak", OAK)]


@pytest.mark.parametrize(
    ("counts", "message"),
    [([10_000, 1, 1], "2 of 3 rows"), ([1] * 40 + [1, 100], "101 of 141 mentions")],
)
def test_the_limit_on_rejects_holds_for_rows_and_for_mentions(engine, tmp_path, counts, message):
    ids = ["elm"] * (len(counts) - 2) + ["fir"] * 2
    lines = [f"Name {row},{ids[row]},{count}\n" for row, count in enumerate(counts)]
    (tmp_path / "labelled.csv").write_text("text,ids,count\n" + "".join(lines))
    (tmp_path / "registry.csv").write_text("id,name\nelm,Elm University\n")
    with pytest.raises(WildtextError, match=f"{message} are rejected"):
        ingest(engine, tmp_path / "labelled.csv", tmp_path / "registry.csv", Ingest())


def test_broken_works_are_rejects(engine, rows, tmp_path):
    good = json_lines([{"authorships": OLD_AUTHORS}])
    (tmp_path / "works").write_bytes(good + b'{"authorships": [\n\n{"id": "W3"}\n' + good)
    found = ingest(engine, tmp_path / "works", None, Ingest(max_reject_share=0.2))
    assert rows(found.rejects, "reason text") == [
        ("no list of authorships", '{"id": "W3"}'),
        ("not valid JSON", '{"authorships": ['),
    ]
    assert rows(found.mentions, "count") == [(2,), (2,)]


def test_an_array_of_works_is_not_taken_for_a_table(engine, tmp_path):
    (tmp_path / "works.json").write_text(json.dumps([{"id": "W1", "authorships": OLD_AUTHORS}]))
    with pytest.raises(WildtextError, match="one to a line"):
        ingest(engine, tmp_path / "works.json", None, Ingest())


def test_a_table_in_the_shape_of_mags_is_told_by_its_header(engine, rows, tmp_path):
    table = "paper\tauthor\tinstitution_id\torder\taffiliation\n" + "1\t2\telm\t1\tElm U\n" * 3
    (tmp_path / "labels.tsv").write_text(table)
    found = ingest(engine, tmp_path / "labels.tsv", None, Ingest())
    assert rows(found.mentions, "text id count") == [("Elm U", "elm", 3)]


def test_a_labelled_table_keeps_rors_namesakes_apart(engine, rows, tmp_path):
    other = "https://ror.org/0bbbbbb22"
    names = [{"value": "Elm University", "types": ["ror_display"]}]
    registry = tmp_path / "ror.json"
    registry.write_text(json.dumps([{"id": id, "names": names} for id in (ELM_ROR, other)]))
    (tmp_path / "labels.csv").write_text(
        "where;which;count\n"
        f"Elm, NZ;ror.org/0aaaaaa11;2\nElm, NZ;{ELM_ROR};1\nElm, UK;{other};1\n"
        f"Both Elms;{other}|{ELM_ROR};1\nAt home;;1\n;{other};1\n"
    )
    settings = Ingest(text_column="where", ids_column="which")
    found = ingest(engine, tmp_path / "labels.csv", registry, settings)
    assert rows(found.mentions, "text id count") == [("Elm, NZ", ELM_ROR, 3), ("Elm, UK", other, 1)]
    assert rows(found.multi_mentions, "text ids") == [
        ("At home", []),
        ("Both Elms", [ELM_ROR, other]),
    ]
    summary = dict(rows(found.summary, "outcome rows"))
    assert summary == {"one_id": 4, "several_ids": 1, "names_none": 1, "no_string": 1}


def test_a_table_without_a_registry_names_its_own_classes(engine, rows, tmp_path):
    (tmp_path / "labels.csv").write_text("text,label\nElm U,Elm University\nOak,Oak Lab\n")
    found = ingest(engine, tmp_path / "labels.csv", None, Ingest())
    assert rows(found.institutions, "label") == [("Elm University",), ("Oak Lab",)]


def test_the_release_keeps_its_splits_and_pairs(engine, rows, tmp_path):
    found = ingest(engine, write_release(tmp_path, RELEASE), None, Ingest())
    assert (found.mentions.count_rows(), found.registry.num_rows) == (6, 3)

    def clean(batch):
        return given_splits.clean_given(batch, CleaningRules())

    given = engine.map_batches("cleaned", clean, found.given, found.given.schema)
    partition = add_subsets(engine, given_splits.given_splits(engine, given), Partitioning())
    assert dict(rows(partition, "text split")) == {
        "elm u": "train",
        "elm u, nj": "train",
        "oak": "train",
        "elm univ": "valid",
        "e": "test",
        "ash inst": "open",
    }
    mix = given_splits.given_osc_mix(engine, given, partition)
    assert rows(mix, "text is_open subset") == [("ash inst", True, "rare"), ("e", False, "rare")]
    pairs = given_splits.given_pairs(given, "osv_test")
    assert rows(pairs, "left right same") == [("ash i", "fir", False), ("ash inst", "ash i", True)]
    assert given_splits.given_pairs(given, "osv_valid").num_rows == 1


def test_faults_in_the_release(engine, rows, tmp_path):
    write_release(tmp_path, RELEASE | {"dev/dev_osv.txt": "a\t\tb\t\tyes\na\tb\t1\n"})
    found = ingest(engine, tmp_path, None, Ingest(max_reject_share=1))
    assert rows(found.rejects, "reason") == [
        ("1 fields, where the file has 3",),
        ("the last field is neither 0 nor 1",),
    ]
    (tmp_path / "test/test_osv.txt").unlink()
    with pytest.raises(WildtextError, match=r"needs one test_osv\.txt"):
        ingest(engine, tmp_path, None, Ingest())
