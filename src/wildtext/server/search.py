"""ROR's `query` search: records by name or identifier, filtered, counted and paged."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

from wildtext.common.errors import WildtextError
from wildtext.matcher.matcher import HIGH_PRECISION, Matcher
from wildtext.server.service import place_of, surest_first

PAGE_SIZE = 20
MAX_PAGE = 500

_PLACE = "locations.geonames_details."
_FILTERS = {
    "types": "types",
    "status": "status",
    **{f"country.{field}": field for field in ("country_code", "country_name")},
    **{f"{_PLACE}{field}": field for field in ("country_code", "country_name")},
    **{f"{_PLACE}{field}": field for field in ("continent_code", "continent_name")},
}
# A country's name may hold a comma, so a filter ends only where another key begins.
_NEXT_FILTER = re.compile(r",(?=[\w.]+:|,|$)")
_ELASTICSEARCH_SYNTAX = re.compile(r'["\\*]|~\d*')


class _Facets(NamedTuple):
    """What a filter can ask of a record. A few thousand of these describe a whole registry."""

    types: tuple[str, ...]
    status: str
    country_code: str


class Search:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._facets: dict[str, _Facets] = {}
        self._countries: dict[str, dict[str, Any]] = {}
        distinct: dict[_Facets, _Facets] = {}
        columns = (
            matcher.registry[name].to_pylist() for name in ("id", "types", "status", "country")
        )
        for id, types, status, country in zip(*columns, strict=True):
            facets = _Facets(tuple(types), status, country)
            self._facets[id] = distinct.setdefault(facets, facets)
            if country not in self._countries:
                self._countries[country] = place_of(matcher.record(id))

    def answer(self, query: str | None, filter: str, any_status: bool, page: int) -> dict[str, Any]:
        """Without a query, the whole registry. A record asked for by its id has any status."""
        wanted = _read_filters(filter)
        text = _ELASTICSEARCH_SYNTAX.sub("", query or "").strip()
        if not (ids := self._by_id(text)):
            most = len(self._facets) if wanted else PAGE_SIZE * MAX_PAGE
            ids = self._by_name_or_external_id(text, most)
            if not any_status:
                wanted.setdefault("status", {"active"})
        if query is None:
            ids = list(self._facets)
        counts = Counter(map(self._facets.__getitem__, ids))
        kept = {facets: n for facets, n in counts.items() if self._passes(facets, wanted)}
        ids = [id for id in ids if self._facets[id] in kept]
        shown = ids[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        return {
            "number_of_results": len(ids),
            "items": [self._matcher.record(id) for id in shown],
            "meta": {
                "types": self._buckets(kept, "types", "types"),
                "countries": self._buckets(kept, "country_code", "country_name"),
                "continents": self._buckets(kept, "continent_code", "continent_name"),
                "statuses": self._buckets(kept, "status", "status"),
            },
        }

    def _by_id(self, text: str) -> list[str]:
        with suppress(KeyError):
            return [self._matcher.record(text)["id"]]
        return []

    def _by_name_or_external_id(self, text: str, most: int) -> list[str]:
        """A sure match, then the names with every word; failing those, the matcher's guesses."""
        if not text:
            return []
        if identified := self._matcher.resolve(text):
            return [identified]
        guesses = surest_first(self._matcher.match([text])[0])
        sure = [match for match in guesses if match.confidence >= HIGH_PRECISION]
        named = self._matcher.suggest(text, most) or guesses
        return list(dict.fromkeys(match.id for match in [*sure, *named]))

    def _values(self, facets: _Facets, field: str) -> tuple[str, ...]:
        if field == "types":
            return facets.types
        value = getattr(facets, field, None) or self._countries[facets.country_code].get(field)
        return (value,) if value else ()

    def _passes(self, facets: _Facets, wanted: dict[str, set[str]]) -> bool:
        return all(
            any(value.casefold() in values for value in self._values(facets, field))
            for field, values in wanted.items()
        )

    def _buckets(self, kept: dict[_Facets, int], key: str, title: str) -> list[dict[str, Any]]:
        counts: Counter[tuple[str, str]] = Counter()
        for facets, count in kept.items():
            ids = self._values(facets, key)
            for bucket in zip(ids, self._values(facets, title) or ids, strict=False):
                counts[bucket] += count
        return [
            {"id": id.lower(), "title": name, "count": count}
            for (id, name), count in counts.most_common(10)
        ]


def _read_filters(written: str) -> dict[str, set[str]]:
    """Values of one key are alternatives, and every key must hold."""
    wanted = defaultdict(set)
    for part in filter(None, _NEXT_FILTER.split(written)):
        key, _, value = part.partition(":")
        if key not in _FILTERS or not value:
            keys = ", ".join(_FILTERS)
            raise WildtextError(f"the filter {part[:100]!r} is not key:value with one of {keys}")
        wanted[_FILTERS[key]].add(" ".join(value.casefold().split()))
    return dict(wanted)
