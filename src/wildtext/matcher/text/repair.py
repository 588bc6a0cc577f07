"""Undo what extraction and export did to a string, and remove what is not an address."""

import html
import re
import unicodedata

from wildtext.matcher.text.cyrillic import spell_out
from wildtext.matcher.text.scripts import read_hanja

# A quick test of whether any rule can apply: one character class is much faster than the rules.
_SUSPECT = re.compile(
    r"[<#\\@{}?`\[\x00-\x08\x0e-\x1f\ud800-\udfff´¨ˆ˜¸ˇ\xad\ufffd\u200b-\u200d\ufeff]"
)
_SUSPECT_WORDS = ("http", "www.", "orcid")
# No character has such a number, and `int` refuses one of thousands of digits.
_LONG_ENTITY = re.compile(r"&#(?:\d{9,}|[xX][0-9a-fA-F]{9,});?")
_AUTHOR = r"[^][,;\d]{1,40}, [^][,;\d]{1,40}"
# A UTF-8 lead byte and its continuation, as Windows-1252 or Mac Roman shows them.
_WRONGLY_DECODED = re.compile("[Â-ô][\x80-¿Œ-ƒˆ˜–-›€™]|[√¬][^\x00-\x7f]")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"#(?:N|R|TAB)#|[\x00-\x08\x0e-\x1f\ud800-\udfff]", " "),
        # Web of Science puts the authors before their address.
        (rf"\[{_AUTHOR}(?:; ?[^][;\d]{{1,80}})*\](?= ?\w)", ";"),
        (r"<(sup|label)>[^<>]{0,12}</\1>", " "),
        (r"^\d{1,2}(?=[A-Z][a-z]{3})", ""),  # a footnote's number
        (r"</?[A-Za-z][^<>]{0,200}>", " "),
        (r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+", ";"),
        (r"(?:https?://|www\.)[^\s,;]+", ";"),
        (r"(?i)\borcid(?: id)?(?:\.org)?[:/ ]*(?:\d{4}-){3}\d{3}[\dx]", ";"),
        # TeX accents, accents set beside their letter, and letters lost in decoding.
        (
            r"""\\["'`^~=.]|\\[cvuH](?=\{)|\\(?=[oliOL]\b)|[{}´¨ˆ˜¸ˇ\xad\ufffd\u200b-\u200d\ufeff]""",
            "",
        ),
        (r"(?<=[A-Za-z])(?:`|\?{1,2})(?=[a-z])", ""),
    )
]
# Medical journals put the authors after each name: "University of Texas (J.K., M.N.O.), Austin".
_INITIALS = r"(?:[A-Z]\.-?){2,4}"
_AUTHORS_AFTER = re.compile(
    rf" ?\((?:(?:{_INITIALS}, ?){{1,30}}{_INITIALS}|(?:[A-Z]\.){{2}}"
    r"|(?:Drs?|M[rs]s?)\.? [^()]{1,200})\)"
)
# Words for a body's legal status, which thousands of names share and most writers leave out.
_LEGAL_STATUS = re.compile(
    r"(?i:(?:\b(?:федеральн|(?:не)?государственн|бюджетн|автономн|каз[её]нн|частн|муниципальн"
    r"|образовательн|научн|областн|унитарн)\w+ ){1,6}(?:учреждени|предприяти)\w|\bучреждение)"
    r"(?i: (?:высшего|среднего|дополнительного|профессионального|образования|науки"
    r"|здравоохранения|культуры)\b){0,4}"
    r"|\b(?:Ф?Г[БАК]?[ОН]?У|Ф[БК]У|(?:Н|Ч|НАЧ|ЧН)ОУ|АНО|ФГУП)"
    r"(?:[ЗНК]\b|(?<!\bГУ)\b)(?: [ВДС]П?О\b)?"
    r"|(?i:\b(?:в(?:ищий)?|державний вищий) навчальний заклад\b|\bдержавна установа\b)|\bД?ВНЗ\b"
    r"|(?:国立大学|公立大学|国立研究開発|(?:地方)?独立行政|(?:公益|一般)?[財社]団|学校|(?:社会)?医療"
    r"|特定非営利活動|社会福祉|大学共同利用機関)法人|(?:재단|사단|학교|의료)법인"
)


def repair(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    if "&" in text and ";" in text:
        text = _unescape(_unescape(text))  # exports often escape twice
    if not text.isascii() and _WRONGLY_DECODED.search(text):
        import ftfy  # slow to import, and most files never need it

        text = ftfy.fix_encoding(text)
    has_link = any(map(text.lower().__contains__, _SUSPECT_WORDS))
    if has_link or text[:1].isdigit() or _SUSPECT.search(text):
        for pattern, replacement in _RULES:
            text = pattern.sub(replacement, text)
    text = unicodedata.normalize("NFKC", _AUTHORS_AFTER.sub("", text) if "(" in text else text)
    return text if text.isascii() else read_hanja(spell_out(_LEGAL_STATUS.sub(" ", text)))


def _unescape(text: str) -> str:
    return html.unescape(_LONG_ENTITY.sub(" ", text))
