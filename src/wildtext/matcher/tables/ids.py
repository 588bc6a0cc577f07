"""The ids that a person typed in a cell, as a registry spells them."""

from wildtext.matcher.matcher import Matcher
from wildtext.registry.ids import canonical_id
from wildtext.registry.labelled import label_ids


def ids_in(cell: str, matcher: Matcher | None) -> list[str]:
    """An empty cell or "none" holds no id. One that the registry lacks stays as it was typed."""
    ids = []
    for part in filter(None, map(str.strip, cell.split("|"))):
        # A user's own id may hold a separator, as the label "Marsh; Tull" does.
        whole = registered_id(part, matcher)
        ids += [whole] if whole else [_spelt(id, matcher) for id in label_ids(part)]
    return list(dict.fromkeys(ids))


def _spelt(written: str, matcher: Matcher | None) -> str:
    """Without a registry to ask, a bare ROR id is taken for its address, as ROR writes it."""
    return registered_id(written, matcher) or canonical_id(written)


def registered_id(written: str, matcher: Matcher | None) -> str | None:
    try:
        return str(matcher.record(written)["id"]) if matcher else None
    except KeyError:
        return None
