import gzip
import io

import pytest

from wildtext import WildtextError
from wildtext.common.tables import open_input

NAMES = [
    ("Uniwersytet Łódzki", "cp1250"),
    ("同济大学", "gbk"),
    ("École Polytechnique", "mac_roman"),
    ("Томский университет", "cp1251"),
    ("東京大学", "shift_jis"),
    ("Université de Genève", "cp1252"),
    ("Université de Genève", "utf-8"),
]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize("opened", [io.BytesIO, Pipe, lambda data: Pipe(gzip.compress(data))])
@pytest.mark.parametrize("lines_above", [0, 20_000])
@pytest.mark.parametrize(("name", "encoding"), NAMES)
def test_a_code_page_is_read_wherever_its_first_letter_stands(name, encoding, lines_above, opened):
    text = "Yale University\n" * lines_above + name + "\n"
    with open_input(opened(text.encode(encoding))) as file:
        assert file.text().read()[-40:] == text[-40:]


@pytest.mark.parametrize("opened", [io.BytesIO, Pipe])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_mark_and_the_encoding_give_the_bytes_back(encoding, mark, opened):
    text = "id,name\r\n1,Université de Genève\r2,Yale\n"
    content = (mark + text).encode(encoding)
    with open_input(opened(content)) as file:
        assert file.text().read() == text
        assert file.mark + text.encode(file.encoding) == content


def test_a_pipe_is_read_as_it_comes():
    pipe = Pipe(b"Yale University\n" * 1_000_000)
    with open_input(pipe) as file:
        assert file.text().readline() == "Yale University\n"
    assert pipe.tell() < 1_000_000


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "not all"), ("zip", "not an encoding")])
def test_a_wrong_encoding_is_refused(encoding, cause):
    with pytest.raises(WildtextError, match=cause), open_input(Pipe(b"caf\xe9"), encoding) as file:
        file.text().read()
