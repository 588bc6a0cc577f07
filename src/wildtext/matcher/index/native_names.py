"""The forms that names take in other scripts, made from those that the registry has."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.world import unspaced_place_names
from wildtext.matcher.text import cyrillic
from wildtext.matcher.text.lexicon import JOINING, LINKING, Role, fold, role_of
from wildtext.matcher.text.repair import repair

# A word for a subject is cut to its first character, and the word for the kind of body to one.
_CONTRACTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(.).科学院", r"\1科院"),  # 中国科学院, 中科院
        (r"(?<=..)(.).大[学學]$", r"\1大"),  # 首都师范大学, 首都师大
        (r"(?<=..)大[学學]$", "大"),
        (r"(?<=..)(.).대학교$", r"\1대"),  # 이화여자대학교, 이화여대
        (r"(?<=..)대학교$", "대"),
    )
]
_MANY_CHILDREN = 20
_STOP_WORDS = LINKING | JOINING
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")


def native_forms(name: str) -> Iterator[tuple[Kind, str]]:
    """A name in Cyrillic, Chinese, Japanese or Korean, as writers shorten it."""
    if cyrillic.IS_CYRILLIC.search(name):
        for form in cyrillic.forms(repair(name)):
            if " " in form:
                yield Kind.WITHOUT_PARENT, form
            for short in cyrillic.abbreviations(form):
                yield Kind.INITIALS if " " in short else Kind.ALL_INITIALS, short
    elif not name.isascii():
        for pattern, replacement in _CONTRACTIONS:
            if pattern.search(name):
                yield Kind.CONTRACTED, pattern.sub(replacement, name)


def initialisms(registry: pa.Table) -> list[tuple[str, str]]:
    """The initials of each large parent's Cyrillic names, with those names."""
    parents = registry.filter(
        pc.list_value_length(registry["children"]).to_numpy() >= _MANY_CHILDREN
    )
    names = [*parents["name"].to_pylist(), *pc.list_flatten(parents["labels"]).to_pylist()]
    pairs = ((cyrillic.initials(name), name) for name in filter(cyrillic.IS_CYRILLIC.match, names))
    return [(initials, name) for initials, name in pairs if len(initials) >= 3]


def with_unspaced_place(name: str) -> Iterator[tuple[Kind, str]]:
    """ "成都 University" for "Chengdu University". The lexicon translates the general words."""
    words = [word for word in map(fold, _WORD.findall(name)) if word not in _STOP_WORDS]
    general = [word for word in words if role_of(word) != Role.PROPER]
    place = " ".join(word for word in words if word not in general)
    if general:
        general.sort(key=lambda word: role_of(word) == Role.HEAD)
        for native in unspaced_place_names().get(place, ()):
            yield Kind.TRANSLATED, " ".join([native, *general])
