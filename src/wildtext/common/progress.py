"""Progress on standard error, for work that takes long enough to need it."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    items: Iterable[Any] | None, description: str, total: int | None = None, unit: str = "it"
) -> tqdm:
    """Iterate over `items` with a bar; with `None`, a bar to move with `update`."""
    # A log file gets a line now and then, not ten a second.
    interval = 0.2 if sys.stderr.isatty() else 15.0
    return tqdm(
        items,
        desc=description,
        total=total,
        unit=unit,
        delay=2.0,
        mininterval=interval,
        maxinterval=60.0,
    )
