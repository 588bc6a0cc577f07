"""What a category's name alone says: its levels, and whether it is a label at all."""

import re
import unicodedata
from functools import lru_cache

from wildtext.products.catalogue.titles import words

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
_CATCH_ALL_NAMES = """
    other | others | misc | miscellaneous | general | various | everything else | other products
    | all | all products | all items | shop all | view all | autres | divers | tous les produits
    | otros | varios | ver todo | todos los productos | outros | diversos | altro | varie
    | sonstiges | verschiedenes | alle produkte | overig | overige | övrigt | inne | pozostałe
    | ostatní | diğer | разное | прочее | другое | その他 | 其他 | 기타
    """
_PROMOTION_NAMES = """
    sale | on sale | clearance | new | new in | new arrivals | what's new | featured | specials
    | featured products | best sellers | bestsellers | offers | special offers | deals | promotions
    | black friday | home page | frontpage | soldes | nouveautés | ofertas | rebajas | novedades
    | promoções | offerte | novità | angebote | neuheiten | aanbiedingen | promocje | распродажа
    """
_PLACEHOLDERS, _CATCH_ALLS, _PROMOTIONS = (
    {name.strip() for name in names.casefold().split("|")}
    for names in (_PLACEHOLDER_NAMES, _CATCH_ALL_NAMES, _PROMOTION_NAMES)
)
_ONLY_MARKS = re.compile(r"[-–—_.?*/\\\s]*")
_LEVEL_BREAK = re.compile(r"\s*(?:>+|»|›)\s*")


def label_key(category: str) -> str:
    """The same for labels that differ only in case, spacing, Unicode form or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", category).casefold().split()).removesuffix(".")


def is_placeholder(category: str) -> bool:
    """Whether a cell such as "Uncategorized" or "-" stands for no category."""
    key = label_key(category)
    return key in _PLACEHOLDERS or bool(_ONLY_MARKS.fullmatch(key))


def is_catch_all(category: str) -> bool:
    last = levels(category)[-1]
    return label_key(last) in _CATCH_ALLS or is_placeholder(last)


def is_promotion(category: str) -> bool:
    """Whether it is "Sale" or the like, or under that. "Books > New" may be a kind of product."""
    return label_key(levels(category)[0]) in _PROMOTIONS


def levels(category: str) -> tuple[str, ...]:
    return tuple(level for level in _LEVEL_BREAK.split(category.strip().strip('[]"')) if level)


def lineage(category: str) -> list[str]:
    """The category's ancestors, from the top, and then itself."""
    names = category.split(" > ")
    return [" > ".join(names[:depth]) for depth in range(1, len(names) + 1)]


def is_within(category: str, top: str) -> bool:
    """Whether it is `top` or under it."""
    key, top = label_key(category), label_key(top)
    return key == top or key.startswith(f"{top} > ")


def stems(text: str) -> tuple[str, ...]:
    """Its words in the singular, without codes."""
    return tuple(_singular(word) for word in words(text) if not word.isdigit())


@lru_cache(2**16)
def _singular(word: str) -> str:
    """Not always a word, but the same for an English noun and its plural."""
    stem = word.removesuffix("s") if len(word) > 2 and not word.endswith("ss") else word
    return stem.removesuffix("e").removesuffix("y").removesuffix("i") if len(stem) > 3 else stem
