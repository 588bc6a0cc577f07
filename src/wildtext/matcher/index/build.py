"""Build an index from a registry and, if there are any, labelled examples."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, ragged, records
from wildtext.matcher.index import locations
from wildtext.matcher.index.gazetteer import LOCATION, build_gazetteer
from wildtext.matcher.index.names import build_names, post_names
from wildtext.matcher.index.profiles import build_profiles
from wildtext.matcher.index.schema import LINK, RECORD, STATUSES, TYPES, Index, Kind, Link
from wildtext.matcher.index.sources import gather_sources
from wildtext.matcher.index.words import build_vocabulary


def build_index(registry: pa.Table, pairs: pd.DataFrame) -> Index:
    """`pairs` are the examples, as `example_pairs` gives them."""
    cities = locations.stated_cities(registry)
    gazetteer = build_gazetteer(locations.own_places(registry, cities))
    sources = gather_sources(registry, pairs, gazetteer)
    vocabulary, token_term = build_vocabulary(sources, len(registry))
    weights = vocabulary.tables.weight
    names, name_words = build_names(sources, token_term, weights)
    given = names["record"][names["kind"] != Kind.LEARNED]

    described = _describe(registry)
    located = locations.locate_records(registry, cities, gazetteer, sources.place_votes)
    for field, _ in LOCATION:
        described[field] = located[field]
    described["examples"] = np.bincount(pairs["record"], minlength=len(registry))
    described["names"] = np.bincount(given, minlength=len(registry))
    return Index(
        vocabulary,
        gazetteer,
        described,
        _links(registry),
        names,
        name_words,
        post_names(names, name_words, len(weights)),
        *build_profiles(sources, token_term, weights, len(registry)),
        totals=np.array([len(registry), len(pairs), len(given)], np.float32),
    )


def _describe(registry: pa.Table) -> Rows:
    bits = {name: 1 << bit for bit, name in enumerate(TYPES)}
    statuses = {name: number for number, name in enumerate(STATUSES)}
    return records(
        RECORD,
        len(registry),
        types=[
            sum(bits.get(name, 0) for name in set(own)) for own in registry["types"].to_pylist()
        ],
        status=[statuses.get(status, 0) for status in registry["status"].to_pylist()],
        in_wikipedia=registry["in_wikipedia"].to_numpy(),
        **{
            column: pc.list_value_length(registry[column]).to_numpy()
            for column in ("children", "parents", "related")
        },
    )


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
        Link.GRANDPARENT: grandparents,
        Link.GRANDCHILD: grandparents[:, ::-1],
    }
    triples = [np.column_stack([pairs, np.full(len(pairs), link)]) for link, pairs in edges.items()]
    record, other, link = np.unique(np.concatenate(triples), axis=0).T
    return ragged(record, records(LINK, len(record), record=other, link=link), len(registry))
