"""Linear prescore of each mention, to prune candidates before reranking."""

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Ragged, Row, Rows
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.search.geography import GEOGRAPHY, compare_places

LOWEST_PRESCORE = -5.5
_BEST_PLACE, _BEST_FILL = 1.5, 1.8
LOWEST_BY_WORDS = LOWEST_PRESCORE - _BEST_FILL
FOR_SHARE, FOR_WEIGHT, FOR_RAREST = 10.4, 0.2, 0.37
MISSING_PLACE, MISSING_GENERAL, MISSING_HEAD = 0.34, 0.27, 1.9


@kernel
def prescores(
    mentions: Rows, names: Rows, homes: Rows, places: Ragged, in_capitals: NDArray[np.bool_]
) -> Floats:
    """Log odds for each mention, with its name and its record beside it.

    The weights are rounded from a logistic regression on labelled strings.
    """
    prescore, found = np.zeros(len(mentions), np.float32), np.zeros(len(mentions), GEOGRAPHY)
    prescore[0] = 2 * LOWEST_PRESCORE
    for number in range(1, len(mentions)):
        mention, where = mentions[number], found[number]
        name = names[number]
        is_acronym = name.kind == Kind.ACRONYM or name.kind == Kind.ALL_INITIALS
        score = _by_alignment(mention, name) - 1.2 * (is_acronym and not in_capitals[mention.first])
        if score + _BEST_PLACE >= LOWEST_PRESCORE:
            home = homes[number]
            compare_places(where, places, mention.string, mention.first, mention.last, home)
            score += _by_place(where)
        prescore[number] = score
    return prescore


@step
def by_words(
    name: Row, found: float, rarest: float, place: float, general: float, head: bool
) -> float:
    """The terms that need no alignment. `found` and `rarest` are the total and the highest weight
    of the name's words in the string; `place`, `general` and `head` describe those it lacks."""
    return float(
        name["prior"]
        + FOR_SHARE * found / name["weight"]
        + FOR_WEIGHT * min(found, 25.0)
        + FOR_RAREST * rarest
        - MISSING_PLACE * min(place, 8.0)
        - MISSING_GENERAL * min(general, 12.0)
        - MISSING_HEAD * head
    )


@step
def _by_alignment(mention: Row, name: Row) -> float:
    found = mention["near"] + 0.3 * mention["blurred"] + 0.6 * mention["far"]
    found += 0.3 * mention["far_place"]
    missing = mention["missing_place"], mention["missing_general"], mention["missing_head"] > 0
    return float(
        by_words(name, found, mention["rarest_exact"], *missing)
        + _BEST_FILL * mention["filled"]
        + 0.2 * min(mention["guessed"], 10.0)
        - 0.2 * min(mention["inserted"], 15.0)
        - 1.6 * (min(mention["inversions"], 2.0) + mention["commas"])
        - 1.9 * (mention["kindred"] > 0)
    )


@step
def _by_place(where: Row) -> float:
    is_at_home = where["country_of_city"] > 0 or where["country_agrees"] > 0
    return float(
        _BEST_PLACE * max(where["closeness"], where["closeness_inside"], where["region_agrees"] / 3)
        - 2.3 * where["country_differs"]
        - 1.9 * (where["city_named"] > 0 and not is_at_home)
        - 2.4 * (where["is_place"] > 0)
    )
