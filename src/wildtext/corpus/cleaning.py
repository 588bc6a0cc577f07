"""Appendix A's nine rules, over Arrow arrays. Rules 1 to 7 rewrite a string; 8 and 9 drop it.

To add a rule, give it a field in `CleaningRules` that is off by default, a step in `rewrite` or
`dropping_rule`, and its value in conf/base/parameters_clean_vote.yml.
"""

import html
import html.entities
import re
import string
import unicodedata
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from pydantic import Field, PositiveInt

from wildtext.common.parameters import Parameters

PUNCTUATION = "\"#&'()*,-.:;@\\_{}"
ALPHABET = string.ascii_lowercase + string.digits + " " + PUNCTUATION

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_NON_ASCII = r"[^\x00-\x7f]"
_CONTROL = r"[\x00-\x1f\x7f]|#(?:[NRnr]|TAB|tab)#"
_TAG = r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>|<![^<>]*>"


class CleaningRules(Parameters):
    """The defaults are the paper's."""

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


def clean_batch(batch: pa.RecordBatch, rules: CleaningRules) -> pa.RecordBatch:
    """Add `cleaned`, and `dropped_by`: the rule that drops the row's `text`, or null."""
    cleaned = rewrite(batch["text"], rules)
    return batch.append_column("cleaned", cleaned).append_column(
        "dropped_by", dropping_rule(cleaned, rules)
    )


def rewrite(texts: pa.Array, rules: CleaningRules) -> pa.Array:
    """Rules 1 to 7, in the paper's order."""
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
    if rules.collapse_spaces:
        texts = _blank(texts, "  +")
    if rules.strip:
        texts = pc.utf8_trim(texts, " ")
    return texts


def dropping_rule(cleaned: pa.Array, rules: CleaningRules) -> pa.Array:
    """Rules 8 and 9: the first setting that each string breaks, or null."""
    letters = rf"^(?:\PL*\pL){{{rules.min_letters}}}"
    broken = {"min_letters": pc.invert(pc.match_substring_regex(cleaned, letters))}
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
