"""What a category's name alone says: its levels, and whether it is a label at all."""

import re
import unicodedata

# What databases, spreadsheets and shops write where there is no category, folded.
_PLACEHOLDER_NAMES = """
    #n/a | n/a | nan | null | none | undefined | unknown | missing | tbd | tbc | not set
    | no category | uncategorized | uncategorised | unclassified | unassigned | unsorted
    | default category | root catalog | non classé | non classifié(e) | non catégorisé
    | sans catégorie | sin categoría | sin categorizar | sem categoria | senza categoria
    | non categorizzato | unkategorisiert | nicht kategorisiert | ohne kategorie
    | geen categorie | ongecategoriseerd | niet gecategoriseerd | okategoriserad
    | okategoriserade | ukategoriseret | ikke-kategoriseret | ukategorisert | bez kategorii
    | nezařazené | nezaradené | fără categorie | kategorisiz | χωρίς κατηγορία | без категории
    | без рубрики | без категорії | 未分类 | 未分類 | 미분류 | غير مصنف | ללא קטגוריה
    | chưa phân loại | tak berkategori
    """
_PLACEHOLDERS = {name.strip() for name in _PLACEHOLDER_NAMES.casefold().split("|")}
_ONLY_MARKS = re.compile(r"[-–—_.?*/\\\s]*")
_LEVEL_BREAK = re.compile(r"\s*(?:>+|»|›)\s*")


def label_key(category: str) -> str:
    """The same for labels that differ only in case, spacing, Unicode form or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", category).casefold().split()).removesuffix(".")


def is_placeholder(category: str) -> bool:
    """Whether a cell such as "Uncategorized" or "-" stands for no category."""
    key = label_key(category)
    return key in _PLACEHOLDERS or bool(_ONLY_MARKS.fullmatch(key))


def levels(category: str) -> tuple[str, ...]:
    return tuple(level for level in _LEVEL_BREAK.split(category.strip().strip('[]"')) if level)
