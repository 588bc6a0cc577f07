"""The file that lists the allowed categories."""

import re
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.products.catalogue.columns import CATEGORY_NAMES
from wildtext.products.shops.notation import Notation

# The number before a category in Google's list, or the address before one in Shopify's.
_CODE = re.compile(r"^(?:\d+ - |gid://\S+\s+: )")


def read_categories(path: Path) -> list[str]:
    """A list with a category on each line, as Google's and Shopify's are, or a table of them."""
    listed = path.suffix.lower() in ("", ".txt")
    wanted = Column("category", usual=(*CATEGORY_NAMES, "path", "name"), required=False)
    with open_table(path, wanted, delimiter="\t" if listed else None) as table:
        at = table.position.get("category")
        if at is None and len(table.columns) > 1:
            raise WildtextError(f"{table.name}: call the column of allowed categories 'category'")
        cells = [_CODE.sub("", row[at or 0]) for row in table if not row[at or 0].startswith("#")]
    if not (allowed := list(filter(None, map(Notation.guess(cells).read, cells)))):
        raise WildtextError(f"{path} lists no category")
    return allowed
