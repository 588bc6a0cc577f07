from pathlib import Path

import pytest

from wildtext.common.tables import table_writer
from wildtext.products.catalogue.reading import read_export
from wildtext.products.review.applying import apply_decisions
from wildtext.products.review.decisions import Review

ADDED = "row", "product_key", "product_title", "product_fingerprint", "judged_label", "read_with"


@pytest.fixture
def audit(tmp_path):
    """Write an audited table without training a model. `judged` overrides a title's category."""

    def audit(source, judged=(), choices=None, name="audited.csv"):
        export, judged = read_export(source, choices), dict(judged)
        firsts = {}
        for one in sorted(export.listings, key=lambda one: one.variant):
            firsts.setdefault(one.key, one)
        with table_writer(tmp_path / name, export.columns, added=ADDED) as write:
            for row, one in reversed(list(enumerate(export.listings))):
                first = firsts[one.key]
                label = judged.get(first.title, ("", *first.categories)[-1])
                cells = row + 1, one.key, first.title, one.fingerprint, label, export.read_with
                write([[*export.rows[row], *cells]])
        return tmp_path / name, [(key, first.title) for key, first in firsts.items()]

    return audit


@pytest.fixture
def log(tmp_path):
    return tmp_path / "wildtext-decisions.csv"


@pytest.fixture
def decide(audit, log):
    """Decide as the page would, with (title, old, new). No new category is a rejection."""

    def decide(source, *moves, choices=None):
        audited, products = audit(source, [move[:2] for move in moves], choices)
        review = Review(audited, log)
        for title, _, new in moves:
            product = next(one for one in products if one[1] == title)
            review.log.decide([review.decision(product, "change" if new else "reject", new)])
        return review

    return decide


@pytest.fixture
def applied(decide, log, tmp_path):
    """Decide afresh, and apply to the same export."""

    def apply(source, *moves, choices=None, out=None, whole=True, **options):
        log.unlink(missing_ok=True)
        decide(source, *moves, choices=choices)
        out = tmp_path / (out or f"out{Path(source).suffix}")
        return out, apply_decisions(source, log, out, whole, **options)

    return apply
