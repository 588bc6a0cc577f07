"""What a string's script says of its country, and Korean hanja read as hangul."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from zlib import crc32

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Rows
from wildtext.matcher.text import lexicon

_HAN, _HANGUL = "\u3400-\u9fff", "\uac00-\ud7af"
# The first that a string has is its script, so the more telling come first.
_LETTERS = {
    "hangul": _HANGUL,
    "kana": "\u3041-\u30fa",
    "han": _HAN,
    "ukrainian": "іїєґ",
    "cyrillic": "бгджзилпфцчшщыьэюяБГДЖЗИЛПФЦЧШЩЭЮЯ",  # the others stand in for Latin letters
    "persian": "پچژگکی",
    "arabic": "\u0620-\u064a",
    "greek": "άέήίόύώς",  # the others are also symbols
    "hebrew": "\u05d0-\u05ea",
    "thai": "\u0e01-\u0e30",
}
_SCRIPTS = [re.compile(f"[{letters}]") for letters in _LETTERS.values()]
_HOMES = np.array(
    [
        script << 32 | crc32(country.encode())
        for script, name in enumerate(_LETTERS, 1)
        for country in lexicon.SCRIPT_COUNTRIES[name].split()
    ]
)
_HANJA = re.compile(f"[{_HAN}]+")
_IS_KOREAN = re.compile(f"[{_HANGUL}]|大學校")
# At the start of a word, "l" is read as "n", and both fall silent before "i" and "y".
_SILENT = re.compile("^[\u1102\u1105](?=[\u1163\u1167\u1168\u116d\u1172\u1175])")


def scripts_of(texts: Sequence[str]) -> Indices:
    """A number for each text's script; 0 is Latin."""
    return np.array([0 if text.isascii() else _script(text) for text in texts], np.int64)


def script_agrees(script: Indices, country: Rows) -> Rows:
    """1 where the country writes in the script, -1 where it does not; 0 for Latin or no country."""
    at_home = np.isin(script << 32 | country, _HOMES)
    return np.where((script > 0) & (country != 0), 2 * at_home - 1, 0)


def read_hanja(text: str) -> str:
    """Korean names are registered in hangul, and older sources write them in Chinese characters."""
    return _HANJA.sub(_as_hangul, text) if _HANJA.search(text) and _IS_KOREAN.search(text) else text


def _script(text: str) -> int:
    return next((number for number, script in enumerate(_SCRIPTS, 1) if script.search(text)), 0)


def _as_hangul(hanja: re.Match[str]) -> str:
    sounds = _SILENT.sub("\u110b", unicodedata.normalize("NFD", hanja[0].translate(_readings())))
    return unicodedata.normalize("NFC", re.sub("^\u1105", "\u1102", sounds))


@cache
def _readings() -> dict[int, int]:
    rows, cells = range(0xCA, 0xFE), range(0xA1, 0xFF)
    hanja = bytes(byte for row in rows for cell in cells for byte in (row, cell)).decode("euc_kr")
    hangul = "".join(each[0] * int(each[1:]) for each in lexicon.HANJA_READINGS.split())
    return str.maketrans(hanja, hangul)
