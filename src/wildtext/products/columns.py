"""The columns of a table of products, and their usual headers."""

from wildtext.common.tables import Column

TITLE_NAMES = ("title", "product title", "product name", "name", "text")
CATEGORY_NAMES = ("category", "category label", "category name", "label", "categories", "class")


def title_column(name: str | None, option: str, guess: bool = False) -> Column:
    return Column("title", name, usual=TITLE_NAMES, option=option, guess=guess)


def category_column(name: str | None, option: str) -> Column:
    return Column("category", name, usual=CATEGORY_NAMES, option=option)
