"""Each record's profile: a TF-IDF centroid of its examples, with their streets and postcodes."""

import numpy as np
from scipy import sparse

from wildtext.matcher.compiled.arrays import (
    Floats,
    Indices,
    Ragged,
    groups_of,
    ragged,
    ranks,
    records,
)
from wildtext.matcher.index.schema import PROFILE_POSTING, PROFILE_TERM, Kind
from wildtext.matcher.index.sources import Sources

# These bound the work for one string, however many examples there are.
_MOST_TERMS = 250
_MOST_POSTINGS = 150
_MOST_EXAMPLES = 32


def build_profiles(
    sources: Sources, token_term: Indices, weights: Floats, record_count: int
) -> tuple[Ragged, Ragged, Ragged]:
    """The index's `profiles`, `profile_postings` and `examples`."""
    string = groups_of(sources.tokens.offsets)
    usable = (sources.kind[string] == Kind.LEARNED) & (token_term >= 0)
    shape = (len(sources.kind), len(weights))
    bags = sparse.csr_array(
        (np.ones(usable.sum(), bool), (string[usable], token_term[usable])), shape
    )
    examples = np.flatnonzero(sources.kind == Kind.LEARNED)
    labels = sparse.csr_array(
        (np.ones(len(examples), np.float32), (sources.record[examples], examples)),
        (record_count, len(sources.kind)),
    )
    counts = (labels @ bags.astype(np.float32)).tocoo()
    share = counts.data / np.diff(labels.indptr)[counts.row]
    value = np.sqrt(share) * weights[counts.col]
    kept = ranks(counts.row, value) < _MOST_TERMS
    record, term, share, value = counts.row[kept], counts.col[kept], share[kept], value[kept]
    value = value / np.sqrt(np.bincount(record, value**2))[record]

    terms = records(PROFILE_TERM, len(term), term=term, share=share, value=value)
    posted = ranks(term, value) < _MOST_POSTINGS
    postings = records(PROFILE_POSTING, len(term), record=record, value=value)[posted]

    examples = examples[ranks(sources.record[examples], np.zeros(len(examples))) < _MOST_EXAMPLES]
    sample = bags[examples]
    ended = np.insert(sample.indices.astype(np.int32), sample.indptr[1:], -1)
    owners = np.repeat(sources.record[examples], np.diff(sample.indptr) + 1)
    return (
        ragged(record, terms, record_count),
        ragged(term[posted], postings, len(weights)),
        ragged(owners, ended, record_count),
    )
