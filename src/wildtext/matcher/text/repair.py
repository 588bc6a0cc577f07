"""Undo what extraction and export did to a string, and remove what is not an address."""

import html
import re
import unicodedata

_SUSPECT = re.compile(r"[^ -~]|[&<#\\@{?`]|http|www\.|(?i:orcid)|\[")
_LONG_ENTITY = re.compile(
    r"&#(?:\d{9,}|[xX][0-9a-fA-F]{9,});?"
)  # no character, and too long for int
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


def repair(text: str) -> str:
    if not _SUSPECT.search(text):
        return text
    text = unicodedata.normalize("NFC", text)
    if ";" in text:
        text = _unescape(_unescape(text))  # exports often escape twice
    if _WRONGLY_DECODED.search(text):
        import ftfy  # slow to import, and most files never need it

        text = ftfy.fix_encoding(text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFKC", text)


def _unescape(text: str) -> str:
    return html.unescape(_LONG_ENTITY.sub(" ", text))
