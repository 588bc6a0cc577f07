"""CompanyDepot's retrieval step, and its ranker's 45 features of query, pair and candidate."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import pycountry
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import JaroWinkler, Levenshtein, Postfix, Prefix

from wildtext.baselines.search import Hits, SearchIndex
from wildtext.baselines.settings import CompanyDepotSettings
from wildtext.baselines.words import words

FEATURES = 45
_SHORT_COUNTRY_NAMES = {"usa": "US", "u s a": "US", "uk": "GB", "russia": "RU", "korea": "KR"}


@dataclass(frozen=True)
class DepotCandidates:
    rows: list[int]
    features: NDArray[np.float32]  # a row for each candidate


@dataclass(frozen=True)
class _Name:
    raw: str
    plain: str
    words: list[str]
    country: str


def retrieve(text: str, index: SearchIndex, settings: CompanyDepotSettings) -> DepotCandidates:
    """The best hits, and those nearest by edit distance, raw and normalised."""
    query, hits = _name(text), index.any_word(text, settings.hits)
    names = {row: _name(index.examples.texts[row]) for row in hits}
    by_raw = sorted(hits, key=lambda row: Levenshtein.distance(query.raw, names[row].raw))
    by_plain = sorted(hits, key=lambda row: Levenshtein.distance(query.plain, names[row].plain))
    nearest = by_raw[: settings.nearest_hits] + by_plain[: settings.nearest_hits]
    rows = list(dict.fromkeys(list(hits)[: settings.best_hits] + nearest))

    idf = cache(index.idf)
    votes = Counter(index.examples.labels[list(hits)].tolist())
    features = [
        [
            *_lengths(query),
            *_lengths(names[row]),
            *_search_scores(row, hits),
            *_popularity(row, index, votes),
            *_similarities(query.raw, names[row].raw),
            *_similarities(query.plain, names[row].plain),
            *_overlap(query.words, names[row].words, idf),
            bool(query.country) and query.country == names[row].country,
            bool(query.country and names[row].country) and query.country != names[row].country,
        ]
        for row in rows
    ]
    return DepotCandidates(rows, np.array(features, np.float32).reshape(len(rows), FEATURES))


def country_of(plain: str) -> str:
    """The code of the last country named, or nothing."""
    pattern, codes = _countries()
    named = pattern.findall(plain)
    return codes[named[-1]] if named else ""


def _lengths(name: _Name) -> list[float]:
    return [len(name.raw), len(name.plain), len(name.words), bool(name.country)]


def _search_scores(row: int, hits: Hits) -> list[float]:
    best = next(iter(hits.values()))
    return [hits[row], hits[row] / best, best - hits[row], list(hits).index(row)]


def _popularity(row: int, index: SearchIndex, votes: Counter[int]) -> list[float]:
    label = index.examples.labels[row]
    size = index.examples.class_sizes[label]
    return [size, votes[label], votes[label] / size]


def _similarities(query: str, candidate: str) -> list[float]:
    return [
        query == candidate,
        candidate.startswith(query) or query.startswith(candidate),
        candidate.endswith(query) or query.endswith(candidate),
        Prefix.similarity(query, candidate),
        Postfix.similarity(query, candidate),
        Levenshtein.distance(query, candidate),
        Levenshtein.normalized_similarity(query, candidate),
        JaroWinkler.similarity(query, candidate),
        fuzz.token_set_ratio(query, candidate),
    ]


def _overlap(query: list[str], candidate: list[str], idf: Callable[[str], float]) -> list[float]:
    left, right = set(query), set(candidate)
    shared, missing, extra = (
        sorted(map(idf, part)) for part in (left & right, left - right, right - left)
    )
    left_pairs, right_pairs = set(pairwise(query)), set(pairwise(candidate))
    return [
        len(shared),
        len(shared) / len(left | right),
        len(left_pairs & right_pairs),
        len(left_pairs & right_pairs) / max(len(left_pairs | right_pairs), 1),
        sum(shared) / (sum(shared) + sum(missing)),
        sum(shared) / (sum(shared) + sum(extra)),
        *(max(part, default=0.0) for part in (shared, missing, extra)),
        sum(shared),
    ]


@lru_cache(maxsize=100_000)
def _name(raw: str) -> _Name:
    parts = words(raw)
    plain = " ".join(parts)
    return _Name(raw, plain, parts, country_of(plain))


@cache
def _countries() -> tuple[re.Pattern[str], dict[str, str]]:
    codes = _SHORT_COUNTRY_NAMES | {
        " ".join(words(getattr(country, "common_name", country.name))): country.alpha_2
        for country in pycountry.countries
    }
    longest_first = sorted(codes, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(longest_first)})\b"), codes
