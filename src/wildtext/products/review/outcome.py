"""What `apply` did with each decision, and what is left for the user to do."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wildtext.products.catalogue.identity import is_content_id
from wildtext.products.review.decisions import Decision


@dataclass
class Applied:
    """What became of each decision to move a product. Some come with the reason."""

    # Importing the file completes these.
    moved: list[Decision] = field(default_factory=list)
    # The import adds the new category, but the listed ones must be removed by hand.
    added: list[tuple[Decision, list[str]]] = field(default_factory=list)
    by_hand: list[tuple[Decision, str]] = field(default_factory=list)
    refused: list[tuple[Decision, str]] = field(default_factory=list)
    # The product is gone, or is no longer as the person saw it.
    left_alone: list[tuple[Decision, str]] = field(default_factory=list)
    done_before: list[Decision] = field(default_factory=list)
    # How many are about another shop, or another column.
    foreign: int = 0
    # How to import the file.
    steps: list[str] = field(default_factory=list)


def describe(applied: Applied, out: Path) -> Iterator[str]:
    """Lines for the console. Every product that needs attention is named."""
    if applied.moved:
        yield f"{out} moves {len(applied.moved):,} product(s)."
    if applied.added:
        yield f"{out} adds {len(applied.added):,} product(s) to their new categories."
    if not (applied.moved or applied.added):
        yield f"Wrote {out}. There is nothing to import."
    if applied.done_before:
        yield f"Already as decided: {len(applied.done_before):,}."
    if applied.foreign:
        yield f"Not applied, as decided for another shop or column: {applied.foreign:,}."
    if applied.steps:
        yield "To import it:"
        yield from (f"  {number}. {step}" for number, step in enumerate(applied.steps, 1))
    if applied.added:
        yield "The import cannot remove a category. Afterwards do that by hand, for variants too:"
        for one, old in applied.added:
            yield f"  {_name(one)}: remove from {', '.join(map(repr, old))}"
    for heading, listed in (
        ("To do by hand, since no import can", applied.by_hand),
        ("Refused, since the shop would not take the category", applied.refused),
        ("Left alone", applied.left_alone),
    ):
        if listed:
            yield f"{heading}:"
            yield from (f"  {_name(one)}, {_move(one)}: {reason}" for one, reason in listed)


def _name(made: Decision) -> str:
    title, key = repr(made.product_title[:80]), repr(made.product_key[:80])[1:-1]
    return title if is_content_id(made.product_key) else f"{title} ({key})"


def _move(made: Decision) -> str:
    return (f"from {made.judged_label!r} " if made.judged_label else "") + f"to {made.new_label!r}"
