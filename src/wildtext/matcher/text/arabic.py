"""Arabic and Persian words as their consonants and long vowels.

These are folded to capitals. In lower case, like every other word, they would spell acronyms.
"""

import re
from collections.abc import Iterator
from itertools import islice, product

IS_ARABIC = re.compile("[\u0620-\u06d5]")

# Letters that Persian pronounces alike, or that writers put for one another, become one.
_SOUNDS = {
    "A": "اآأإٱع",
    "B": "ب",
    "C": "شچ",
    "D": "دڈ",
    "F": "ف",
    "G": "گ",
    "H": "هحةۀہھە",
    "J": "جژ",
    "K": "كک",
    "L": "ل",
    "M": "م",
    "N": "نں",
    "P": "پ",
    "Q": "قغ",
    "R": "رڑ",
    "S": "سصث",
    "T": "تطٹ",
    "W": "وؤۆ",
    "X": "خ",
    "Y": "يیىئےێ",
    "Z": "زذضظ",
}
_LETTERS = {letter: sound for sound, letters in _SOUNDS.items() for letter in letters}
_ARTICLE = re.compile("^(?:[وب]?ال|و?لل)(?=...)")

_LATIN = re.compile("kh|gh|sh|ch|zh|th|dh|ph|ou|oo|ee|[ae]i|.")
_DOUBLED = re.compile(r"([^eo])\1")
# A short vowel is not written, and Latin letters do not say which vowels are short.
_SPELLINGS = {
    "kh": "X",
    "gh": "Q",
    "sh": "C",
    "ch": "C",
    "zh": "J",
    "th": "S",
    "dh": "Z",
    "ph": "F",
    "ou": "W",
    "oo": "W",
    "ee": "Y",
    "ai": "Y AY",
    "ei": "Y",
    "c": "K",
    "v": "W",
    "g": "G Q J",
    "a": " A",
    "e": " Y",
    "i": " Y",
    "o": " W",
    "u": " W",
}
_MOST_SPELLINGS = 32


def fold(word: str) -> str:
    return "".join(_LETTERS.get(letter, "") for letter in _ARTICLE.sub("", word))


def spellings(latin: str) -> Iterator[str]:
    """The folded words that a name in Latin letters may transliterate."""
    sounds = _LATIN.findall(_DOUBLED.sub(r"\1", latin))
    choices = [_SPELLINGS.get(sound, sound.upper()).split(" ") for sound in sounds]
    if latin[0] in "aeiou":
        choices[0] = ["A" + each.removeprefix("A") for each in choices[0]]
    if latin[-1] in "aeiou":
        choices[-1] = list(filter(None, choices[-1])) + ["H"] * (latin[-1] in "ae")
    spelt = map("".join, islice(product(*choices), _MOST_SPELLINGS))
    return (word for word in spelt if len(word) >= 3)
