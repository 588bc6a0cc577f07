"""Appendix A's nine rules and the owner's, over Arrow arrays. Rules 1 to 7 rewrite; 8, 9 drop."""

import html
import html.entities
import re
import string
import unicodedata
from functools import lru_cache
from typing import Annotated, Any, Self

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from pydantic import AfterValidator, Field, PositiveInt, computed_field, model_validator

from wildtext.common.parameters import Parameters

PUNCTUATION = "\"#&'()*,-.:;@\\_{}"
ALPHABET = string.ascii_lowercase + string.digits + " " + PUNCTUATION

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_NON_ASCII = r"[^\x00-\x7f]"
_CONTROL = r"[\x00-\x1f\x7f]|#(?:[NRnr]|TAB|tab)#"
_TAG = r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>|<![^<>]*>"


# The rules by which wildtext itself drops a string.
_LIMITS = {"min_letters", "max_characters", "max_words"}
_RESERVED = {*_LIMITS, "same_spelling", "no_majority", "outvoted", "suspect", "near_copy"}


def _check_pattern(pattern: str, replacement: str = "") -> str:
    try:
        pc.replace_substring_regex(pa.array([""]), pattern, replacement)
    except pa.ArrowInvalid as error:
        raise ValueError(f"not valid in RE2's syntax: {error}") from error
    return pattern


def _check_name(name: str) -> str:
    if name in _RESERVED or not name.replace("-", "_").isidentifier():
        raise ValueError("a rule's name must be one word that names no rule of wildtext's")
    return name


Name = Annotated[str, AfterValidator(_check_name)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_check_pattern)]


class Replacement(Parameters):
    pattern: Pattern
    replacement: str = Field(alias="with")

    @model_validator(mode="after")
    def _has_the_groups_it_names(self) -> Self:
        _check_pattern(self.pattern, self.replacement)
        return self


class CleaningRules(Parameters):
    """The defaults are the paper's. `replace` and `drop` are the owner's; None switches one off."""

    to_ascii: bool = True
    lowercase: bool = True
    blank_controls: bool = True
    blank_tags: bool = True
    alphabet: str | None = ALPHABET
    collapse_spaces: bool = True
    strip: bool = True
    min_letters: int = Field(default=2, ge=0, le=50)
    max_characters: PositiveInt | None = 254
    max_words: int | None = Field(default=63, ge=1, le=1000)
    replace: dict[Name, Replacement | None] = {}  # noqa: RUF012
    drop: dict[Name, Pattern | None] = {}  # noqa: RUF012

    @computed_field  # type: ignore[prop-decorator]
    @property
    def order(self) -> list[str] | None:
        """Fingerprints ignore the order of a mapping's keys, which matters for these rules."""
        return [*self.replace, *self.drop] or None

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude={"order"})

    def rewriting(self) -> dict[str, Any]:
        """The rules that a trained model applies. Those that drop are for the corpus alone."""
        return self.model_dump(by_alias=True, exclude={"order", "drop", *_LIMITS})


def clean_batch(batch: pa.RecordBatch, rules: CleaningRules) -> pa.RecordBatch:
    """Add `cleaned`, and `dropped_by`: the rule that drops the row's `text`, or null."""
    cleaned = rewrite(batch["text"], rules)
    return batch.append_column("cleaned", cleaned).append_column(
        "dropped_by", dropping_rule(cleaned, rules)
    )


def rewrite(texts: pa.Array, rules: CleaningRules) -> pa.Array:
    """Rules 1 to 7, in the paper's order, and then the owner's replacements."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if rules.to_ascii:
        texts = to_ascii(texts)
    if rules.lowercase:
        texts = pc.utf8_lower(texts)
    if rules.blank_controls:
        texts = _blank(texts, _CONTROL)
    if rules.blank_tags:
        texts = _blank(texts, _TAG)
    if rules.alphabet is not None:
        kept = "".join(f"\\x{{{ord(character):x}}}" for character in rules.alphabet + " ")
        texts = _blank(texts, f"[^{kept}]")
    texts = _tidy_spaces(texts, rules)
    for rule in filter(None, rules.replace.values()):
        replaced = pc.replace_substring_regex(texts, rule.pattern, rule.replacement)
        texts = _tidy_spaces(replaced, rules)
    return texts


def dropping_rule(cleaned: pa.Array, rules: CleaningRules) -> pa.Array:
    """For each string, the first of the owner's rules and rules 8 and 9 that drops it, or null."""
    broken = {
        name: pc.match_substring_regex(cleaned, pattern)
        for name, pattern in rules.drop.items()
        if pattern is not None
    }
    letters = rf"^(?:\PL*\pL){{{rules.min_letters}}}"
    broken["min_letters"] = pc.invert(pc.match_substring_regex(cleaned, letters))
    if rules.max_characters is not None:
        broken["max_characters"] = pc.greater(pc.utf8_length(cleaned), rules.max_characters)
    if rules.max_words is not None:
        one_word_more = f"^ *(?:[^ ]+ +){{{rules.max_words}}}[^ ]"
        broken["max_words"] = pc.match_substring_regex(cleaned, one_word_more)
    return pc.case_when(pc.make_struct(*broken.values(), field_names=list(broken)), *broken)


def to_ascii(texts: pa.Array) -> pa.Array:
    """Rule 1, for characters written as themselves or as HTML entities."""
    for pattern, replace in ((_ENTITY, _decode_entity), (_NON_ASCII, _ascii_form)):
        # Only the strings that need it leave Arrow for Python.
        needs_it = pc.match_substring_regex(texts, pattern)
        substitute = re.compile(pattern).sub
        replaced = [substitute(replace, text) for text in texts.filter(needs_it).to_pylist()]
        texts = pc.replace_with_mask(texts, needs_it, pa.array(replaced, texts.type))
    return texts


def _tidy_spaces(texts: pa.Array, rules: CleaningRules) -> pa.Array:
    """Rules 6 and 7."""
    if rules.collapse_spaces:
        texts = _blank(texts, "  +")
    return pc.utf8_trim(texts, " ") if rules.strip else texts


def _blank(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, " ")


def _decode_entity(found: re.Match[str]) -> str:
    entity = found[0]
    # html.unescape alone would find "&para" in "virology&parasitology;".
    return (
        html.unescape(entity) if entity[1] == "#" else html.entities.html5.get(entity[1:], entity)
    )


def _ascii_form(found: re.Match[str]) -> str:
    return _transliterate(found[0])


@lru_cache(maxsize=2**16)
def _transliterate(character: str) -> str:
    spelt = anyascii(character)
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return spelt
    if category in ("Pi", "Pf") and spelt.strip("<>") == "":
        return '"'  # As angle brackets, a name in guillemets would pass for a tag.
    # A footnote sign or an emoji means nothing here, and must not become a word.
    return " " if any(map(str.isalnum, spelt)) else spelt
