"""Russian and Ukrainian words without their endings, and the forms that their names take."""

import re
from collections.abc import Iterator

import Stemmer
from anyascii import anyascii

IS_CYRILLIC = re.compile("[\u0400-\u04ff]")

_STRESS_MARK = re.compile("[\u0300\u0301]")
# With these changes, the Russian stemmer serves for Ukrainian, and cognates get one spelling.
_AS_RUSSIAN = str.maketrans({"і": "и", "ї": "й", "є": "е", "ґ": "г", "ё": "е", "э": "е"})
_SOFT_SIGN = re.compile("ь(?=[кс])")
_LONGEST_ACRONYM = 6
_SHORTEST_STEM = 3
# Ends each short stem, which would otherwise be a Latin word too: "Россия" is not "Ross".
STEM_MARK, _LONGEST_MARKED = "I", 6

# "... Сибирского отделения Российской академии наук", "... МВД России", "... имени Попова"
_OWNER = re.compile(
    r"\s(?:\S+ого (?:отделения|\S+ центра)|\S+(?:ой|ої) академ(?:ии|ії)|[Мм][иі]н[иі]стерства|при"
    r"|[А-ЯІЇЄ][а-я]?[А-ЯІЇЄ]+|[иі]мен[иі]|[иі]м\.)(?:\W.*|$)|\s*[«\"“(,].*"
)
_STATUS = re.compile(r"(?i)^(?:национальный исследовательский|національний) ")
_WORD = re.compile(r"[^\W\d_]{2,}(?:['’][^\W\d_]+)?")
_CONTRACTIONS = {
    "ун": "университет",
    "ин": "институт",
    "ін": "інститут",
    "мин": "министерство",
    "ф": "факультет",
    "с.": "Санкт-",
}
_CONTRACTION = re.compile(r"(?i)\b(ун|[иі]н|мин|ф|с\.)-(?:(?:т[ае]?|в[оа])\b|(?=петербург))")
_LINKING = ("по", "для", "на", "та", "во")
_ADJECTIVE_ENDINGS = ("ский", "инский", "енский", "овский", "ийский")


def fold(word: str) -> str:
    """The word in Latin letters, without its ending unless it is an acronym."""
    word = "".join(filter(str.isalpha, word))
    is_acronym = not word[1:].islower() and len(word) <= _LONGEST_ACRONYM
    word = _SOFT_SIGN.sub("", word.lower().translate(_AS_RUSSIAN))
    if is_acronym or len(word) < _SHORTEST_STEM:
        return _transliterated(word)
    # A stemmer is not safe across threads, and one without a cache costs little to make.
    stem = Stemmer.Stemmer("russian", 0).stemWord(word)
    latin = _transliterated(stem if len(stem) >= _SHORTEST_STEM else word)
    return latin + STEM_MARK * (len(latin) <= _LONGEST_MARKED)


def spell_out(text: str) -> str:
    """Write out the contractions that have a hyphen in place of their middle: "ун-т"."""
    return _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[1].lower()], text)


def _core(name: str) -> str:
    """A name without its owner and the person whom it honours."""
    if name.isupper():  # only the short words can then be acronyms
        name = re.sub(r"\w{5,}", lambda word: word[0].lower(), name)
    return _OWNER.sub("", name.lstrip('«"“ '))


def forms(name: str) -> list[str]:
    """A name's core, with and without the title of "national research" university."""
    plain = _core(_STRESS_MARK.sub("", name))
    return list(dict.fromkeys([plain, _STATUS.sub("", plain)]))


def initials(name: str) -> str:
    return "".join(word[0] for word in _words(name)).upper()


def abbreviations(name: str) -> Iterator[str]:
    """ "СГТУ", "СамГТУ" and "Самарский ГТУ" for "Самарский государственный технический ..."."""
    if len(words := _words(name)) >= 3:
        rest = initials(" ".join(words[1:]))
        yield from (words[0][:letters].title() + rest for letters in range(1, 5))
        yield f"{words[0]} {rest}"


def adjectives(place: str) -> Iterator[str]:
    """Every way to make a place's adjective. One of them is right: "Читинский" for "Чита"."""
    root = place.rstrip("аеиоыьяй").removesuffix("ск")
    return (root + ending for ending in _ADJECTIVE_ENDINGS)


def _transliterated(word: str) -> str:
    return "".join(filter(str.isalnum, anyascii(word))).lower()


def _words(name: str) -> list[str]:
    return [word for word in _WORD.findall(name) if word.lower() not in _LINKING]
