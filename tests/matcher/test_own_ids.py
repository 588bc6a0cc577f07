import pytest

from wildtext import Matcher

NAMES = {
    "I10023": "Acme Institute of Tools",
    "012345654": "Harrowgate University",
    "abcDE": "Northwind College",
    "abcDe": "Contoso Hospital",
}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "list.csv").write_text("\n".join(["id,name", *map(",".join, NAMES.items())]))
    (folder / "examples.csv").write_text("text,ids\nBrindlecombe Fenwarden Observatory,I10023")
    return Matcher.build(folder / "list.csv", folder / "examples.csv")


def test_ids_come_back_as_they_were_written(own):
    results = own.match([*NAMES.values(), "Brindlecombe Fenwarden Observatory"])
    assert [result.matches[0].id for result in results] == [*NAMES, "I10023"]


def test_an_id_is_found_by_its_own_spelling_first(own):
    assert [own.record(id)["id"] for id in NAMES] == list(NAMES)
    assert own.record("https://ror.org/012345654")["id"] == "012345654"
    with pytest.raises(KeyError):
        own.record("ABCDE")


def test_in_a_list_without_ids_each_name_is_its_own(tmp_path):
    (tmp_path / "list.csv").write_text("\n".join(["name", *NAMES.values()]))
    [result] = Matcher.build(tmp_path / "list.csv").match(["Harrowgate Univ."])
    assert result.matches[0].id == "Harrowgate University"
