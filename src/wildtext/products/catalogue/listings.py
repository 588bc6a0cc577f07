"""What a shop's file says about its products, whatever its layout."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Listing:
    """What one row says. Rows that share a `key` are one product.

    A product has the categories of all its rows, and is archived if all of them are. Its title,
    brand and details come from its first row that has them, a variant's only if no other has.
    """

    key: str
    title: str = ""
    # Unescaped, with " > " between levels and without the shop's root, such as "Default Category".
    categories: tuple[str, ...] = ()
    brand: str = ""
    # Other evidence, such as tags and descriptions. It may hold HTML.
    details: tuple[str, ...] = ()
    variant: bool = False
    archived: bool = False
    # Changes with the product's id, title or categories. Decisions name their subject by it.
    fingerprint: str = ""


@dataclass(frozen=True)
class Export:
    """A file read whole: each row's cells, and its listing."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    listings: list[Listing]
    # Such as "Shopify"; empty for a plain table.
    shop: str = ""
    # The options that choose the same columns again, such as "--text Title --label Type".
    read_with: str = ""
    # A plain table's own spelling of each category, where it is not "A > B".
    spelling: dict[str, str] = field(default_factory=dict)


# What an audit adds to each row.
AUDIT_COLUMNS = (
    "row",
    "suspicion",
    "flagged",
    "suggested_label",
    "suggestion_confidence",
    "product_key",
    "product_title",
    "product_fingerprint",
    "judged_label",
    "similar_products",
    "read_with",
)
