"""Build an index from a registry and, if there are any, labelled examples."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, ragged, records
from wildtext.matcher.index import locations
from wildtext.matcher.index.directory import reachable
from wildtext.matcher.index.distinctions import learn_distinctions
from wildtext.matcher.index.gazetteer import LOCATION
from wildtext.matcher.index.identifiers import build_identifiers, read_identifiers
from wildtext.matcher.index.names import build_names, name_priors
from wildtext.matcher.index.postings import post_names
from wildtext.matcher.index.profiles import build_profiles
from wildtext.matcher.index.schema import LINK, RECORD, STATUSES, TYPES, Index, Kind, Link
from wildtext.matcher.index.sources import read_names, with_examples
from wildtext.matcher.index.words import build_vocabulary
from wildtext.matcher.index.world import build_gazetteer


class IndexBuilder:
    """Reads a registry once, for any number of indexes with different examples."""

    def __init__(self, registry: pa.Table) -> None:
        self.registry = registry
        self._links = _links(registry)
        self._keys = read_identifiers(registry)
        self._described = _describe(registry, self._keys)
        self._replacements = replacements_of(self._described["status"], self._links)
        self._cities = locations.stated_cities(registry)
        self._gazetteer = build_gazetteer(locations.own_places(registry, self._cities))
        self._names = read_names(registry, self._gazetteer, self._replacements)

    def build(self, pairs: pd.DataFrame) -> Index:
        """`pairs` are the examples, as `example_pairs` gives them."""
        registry, gazetteer, described = self.registry, self._gazetteer, self._described.copy()
        sources = with_examples(self._names, pairs, gazetteer, self._replacements)
        located = locations.locate_records(registry, self._cities, gazetteer, sources.place_votes)
        for field, _ in LOCATION:
            described[field] = located[field]

        vocabulary, token_term = build_vocabulary(sources, described["country"])
        names, name_words = build_names(sources, token_term, vocabulary.weight)
        vocabulary.distinction[:] = learn_distinctions(names, name_words, len(vocabulary.term))
        name_words["distinction"] = vocabulary.distinction[name_words["term"]]
        given = names["record"][names["kind"] < Kind.LEARNED]
        examples = sources.record[sources.kind == Kind.LEARNED]
        described["examples"] = np.bincount(examples, minlength=len(registry))
        described["names"] = np.bincount(given, minlength=len(registry))
        described["neighbours"] = _neighbours(described)
        described["popularity"] = _popularity(described)
        names["prior"] = name_priors(names, described[names["record"]])
        ids = registry["id"].to_pylist()
        return Index(
            vocabulary,
            gazetteer,
            build_identifiers(ids, self._keys, self._replacements, described["popularity"]),
            described,
            self._links,
            names,
            name_words,
            post_names(names, name_words, len(vocabulary.weight)),
            *build_profiles(sources, token_term, vocabulary.weight, len(registry)),
            totals=np.array([len(registry), len(pairs), len(given)], np.float32),
        )


def _describe(registry: pa.Table, keys: list[dict[str, bool]]) -> Rows:
    bits = {name: 1 << bit for bit, name in enumerate(TYPES)}
    statuses = {name: number for number, name in enumerate(STATUSES)}
    schemes = [[key.partition(":")[0] for key in own] for own in keys]
    types = registry["types"].to_pylist()
    described = records(
        RECORD,
        len(registry),
        types=[sum(bits.get(name, 0) for name in set(own)) for own in types],
        status=[statuses.get(status, 0) for status in registry["status"].to_pylist()],
        in_wikipedia=registry["in_wikipedia"].to_numpy(),
        funder_ids=[own.count("fundref") for own in schemes],
        external_ids=[len({"fundref", "isni", "wikidata"}.intersection(own)) for own in schemes],
        **{
            column: pc.list_value_length(registry[column]).to_numpy()
            for column in ("children", "parents", "related")
        },
    )
    # ROR gave this type to all records with such an id, but older dumps lack it.
    described["types"][described["funder_ids"] > 0] |= bits["funder"]
    return described


def _neighbours(described: Rows) -> Indices:
    kind = described["types"] & ~np.uint16(1 << TYPES.index("funder"))
    place = described["city"].astype(np.int64) + described["country"]
    _, which, counts = np.unique(place << 8 | kind, return_inverse=True, return_counts=True)
    return counts[which]


def _popularity(described: Rows) -> Rows:
    """A prior for how often each record is named, on a log scale, from the registry alone."""
    family = described["children"] + described["related"]
    return np.asarray(
        np.log1p(family)
        + np.log1p(described["funder_ids"])
        + 0.5 * np.log1p(described["names"])
        + 0.3 * described["external_ids"]
        + 0.7 * described["in_wikipedia"]
        - described["status"]
    )


def replacements_of(status: Rows, links: Ragged) -> Indices:
    """The record to answer with for each record: itself or, if it was withdrawn as a mistake,
    its nearest successor that was not. -1 if there is no such successor."""
    replacements = np.arange(len(status))
    is_withdrawn = status == STATUSES.index("withdrawn")
    for record in np.flatnonzero(is_withdrawn).tolist():
        line = reachable(links, record, Link.SUCCESSOR, is_withdrawn.__getitem__)
        replacements[record] = next((each for each in line if not is_withdrawn[each]), -1)
    return replacements


def _links(registry: pa.Table) -> Ragged:
    def stated(column: str) -> Indices:
        lists = registry[column].combine_chunks()
        other = pc.index_in(lists.flatten(), registry["id"].combine_chunks()).fill_null(-1)
        edges = np.column_stack([pc.list_parent_indices(lists), other]).astype(np.int64)
        return edges[(edges[:, 1] >= 0) & (edges[:, 0] != edges[:, 1])]

    parents = np.unique(np.concatenate([stated("parents"), stated("children")[:, ::-1]]), axis=0)
    steps = pd.DataFrame(parents)
    grandparents = steps.merge(steps, left_on=1, right_on=0)[["0_x", "1_y"]].to_numpy()
    edges = {
        Link.PARENT: parents,
        Link.CHILD: parents[:, ::-1],
        Link.RELATED: np.concatenate([stated("related"), stated("related")[:, ::-1]]),
        Link.SUCCESSOR: stated("successors"),
        Link.PREDECESSOR: stated("successors")[:, ::-1],
        Link.GRANDPARENT: grandparents,
        Link.GRANDCHILD: grandparents[:, ::-1],
    }
    triples = [np.column_stack([pairs, np.full(len(pairs), link)]) for link, pairs in edges.items()]
    record, other, link = np.unique(np.concatenate(triples), axis=0).T
    return ragged(record, records(LINK, len(record), record=other, link=link), len(registry))
