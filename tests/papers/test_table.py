import json

import pytest

from wildtext.papers import limits, match_papers

KYOTO, TARTU = "https://ror.org/02kpeqv85", "https://ror.org/03z77qz90"


@pytest.fixture
def matched(tmp_path, matcher):
    def run(*records, **options):
        (tmp_path / "works.json").write_text(json.dumps(records))
        return match_papers(tmp_path / "works.json", matcher, **options)

    return run


def work(*affiliations):
    return {"DOI": "10.5555/a", "author": [{"family": "Roe", "affiliation": list(affiliations)}]}


def asserted(id, by="publisher", name="Kyoto University"):
    return work({"name": name, "id": [{"id": id, "asserted-by": by}]})


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (asserted(TARTU), TARTU),
        (asserted("grid.10939.32"), TARTU),
        (asserted(TARTU, name=None), TARTU),
        (asserted(TARTU, by="crossref"), KYOTO),
        (asserted("https://ror.org/000000000"), KYOTO),
        (
            {
                "authorships": [
                    {
                        "institutions": [{"ror": TARTU}],
                        "raw_affiliation_strings": ["Kyoto University"],
                    }
                ]
            },
            KYOTO,
        ),
    ],
)
def test_the_publishers_id_wins_over_the_text_and_a_guess_does_not(matched, record, expected):
    assert matched(record)["match_id"].tolist() == [expected]


def test_a_correction_wins_over_the_publishers_id(matched):
    assert matched(asserted(TARTU), corrections={"kyoto university": []})["status"].tolist() == [
        "none"
    ]


def test_no_record_vanishes(matched):
    table = matched(
        {"DOI": ""}, {"DOI": ""}, work(), {**work({"name": "At home"}), "DOI": "10.5555/b"}
    )
    assert table["status"].tolist() == ["empty", "empty", "empty", "none"]
    assert table["paper"].nunique() == 4


def test_an_address_too_long_for_the_matcher_is_matched_in_parts(matched):
    table = matched(work({"name": "Kyoto University, Kyoto; " * 300 + "University of Tartu"}))
    assert table["match_id"].tolist() == [KYOTO, TARTU]


def test_a_users_top(matched):
    table = matched(asserted(KYOTO), tops={"02kpeqv85": "03z77qz90"})
    assert table[["match_id", "top_id", "top_name"]].to_numpy().tolist() == [
        [KYOTO, TARTU, "University of Tartu"]
    ]


def test_past_the_limit_of_ties_the_addresses_stay(matched, monkeypatch, caplog):
    monkeypatch.setattr(limits, "MAX_TIES", 1)
    table = matched(work({"name": "Kyoto University"}, {"name": "University of Tartu"}))
    assert (table["match_id"].tolist(), set(table["author"])) == ([KYOTO, TARTU], {""})
    assert "left untied" in caplog.text
