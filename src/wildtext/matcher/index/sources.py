"""A registry's names and its examples, tokenized together, as the index is built from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.progress import progress
from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, groups_of, offsets_of, ranks
from wildtext.matcher.index.gazetteer import Gazetteer, find_places
from wildtext.matcher.index.locations import place_votes
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import MAX_CHARACTERS, Tokens, tokenize

MOST_EXAMPLES = 1000  # of one record; more teach little
_CHUNK = 20_000
# The person whom an institution is named after, whom authors often leave out.
_DEDICATION = re.compile(r"\s(?:named after|imeni|имени|імені|im\.|им\.|ім\.).*|^(?:\w\. ?){2}\S+ ")
_BRACKETED_END = re.compile(r"\s*\([^()]*\)\s*$")


@dataclass(frozen=True)
class Sources:
    """One tokenized string for each (record, kind) pair; an example has the kind LEARNED."""

    words: list[str]
    tokens: Ragged
    record: Indices
    kind: Indices
    place_votes: pd.DataFrame

    @property
    def token_record(self) -> Indices:
        return self.record[groups_of(self.tokens.offsets)]


def example_pairs(registry: pa.Table, examples: pa.Table) -> pd.DataFrame:
    """A row for each distinct (text, record); ids that the registry lacks are left out."""
    ids = examples["ids"].combine_chunks()
    rows = pc.list_parent_indices(ids)
    pairs = pa.table(
        {
            "text": pc.utf8_normalize(examples["text"].take(rows), "NFC"),
            "record": pc.index_in(ids.flatten(), registry["id"].combine_chunks()),
        }
    )
    usable = pc.less_equal(pc.utf8_length(pairs["text"]), MAX_CHARACTERS)
    frame: pd.DataFrame = pairs.filter(usable).drop_null().to_pandas()
    return frame.drop_duplicates(ignore_index=True)


def gather_sources(registry: pa.Table, pairs: pd.DataFrame, gazetteer: Gazetteer) -> Sources:
    # By hash, so that the choice does not depend on the order of the rows.
    luck = pd.util.hash_pandas_object(pairs["text"], index=False).to_numpy() >> np.uint64(1)
    pairs = pairs.assign(luck=luck.astype(np.int64), kind=int(Kind.LEARNED))
    pairs = pairs[ranks(pairs["record"].to_numpy(), pairs["luck"].to_numpy()) < MOST_EXAMPLES]
    names = pd.DataFrame(_names(registry), columns=["record", "kind", "text"])
    pending = [names, pairs.sort_values(["record", "luck"])[names.columns]]
    chunks = [part[at : at + _CHUNK] for part in pending for at in range(0, len(part), _CHUNK)]

    numbers: dict[str, int] = {}
    rows: list[Rows] = []
    sizes, votes = [], []
    # The loop also visits the chunks that it appends.
    for chunk in progress(iter(chunks), "reading names", len(chunks), unit=" batches"):
        tokens = tokenize(chunk["text"].tolist())
        places = find_places(gazetteer, tokens)
        votes.append(place_votes(places, chunk["record"].to_numpy(), chunk["kind"].to_numpy()))
        if shortened := list(_with_initials(chunk, tokens, places)):
            chunks.append(pd.DataFrame(shortened, columns=names.columns))
        renumbered = [numbers.setdefault(word, len(numbers)) for word in tokens.words]
        tokens.rows["word"] = np.array(renumbered, np.int32)[tokens.rows["word"]]
        rows.append(tokens.rows)
        sizes.append(np.diff(tokens.offsets))
    return Sources(
        list(numbers),
        Ragged(offsets_of(np.concatenate(sizes)), np.concatenate(rows)),
        np.concatenate([chunk["record"] for chunk in chunks]).astype(np.int64),
        np.concatenate([chunk["kind"] for chunk in chunks]).astype(np.int64),
        pd.concat(votes),
    )


def _names(registry: pa.Table) -> Iterator[tuple[int, int, str]]:
    columns = (registry[name].to_pylist() for name in ("name", "labels", "aliases", "acronyms"))
    companies = ("company" in types for types in registry["types"].to_pylist())
    for record, (is_company, name, *others) in enumerate(zip(companies, *columns, strict=True)):
        kinds = (Kind.DISPLAY, Kind.LABEL, Kind.ALIAS, Kind.ACRONYM)
        for kind, texts in zip(kinds, ([name], *others), strict=True):
            for text in texts:
                text = text[:MAX_CHARACTERS]
                # ROR writes a company's country after its name.
                bare = _BRACKETED_END.sub("", text) if text.endswith(")") else text
                is_acronym = kind == Kind.ALIAS and bare.isupper() and bare.isalpha()
                yield record, Kind.ACRONYM if is_acronym else kind, bare or text
                if bare != text and not is_company:
                    yield record, kind, text
                plain = _DEDICATION.sub("", bare)
                if plain != bare and plain.count(" ") >= 2:
                    yield record, Kind.DERIVED, plain


def _with_initials(
    chunk: pd.DataFrame, tokens: Tokens, places: Ragged
) -> Iterator[tuple[int, int, str]]:
    """Names that end in a place, with the rest cut to initials: "IIT Bombay", "UC Davis"."""
    rows, record, kind = tokens.rows, chunk["record"].to_numpy(), chunk["kind"].to_numpy()
    string = rows["string"][places.rows["first"]]
    lead = places.rows["first"] - tokens.offsets[string]
    ends_name = places.rows["last"] + 1 == tokens.offsets[string + 1]
    fits = ends_name & (lead >= 2) & (lead <= 5) & (kind[string] <= Kind.ALIAS)
    for first in np.unique(places.rows["first"][fits]):
        name = rows["string"][first]
        before = rows[tokens.offsets[name] : first]
        if Role.HEAD in before["role"] and not before["unspaced"].any():
            initials = "".join(tokens.words[word][0] for word in before["word"]).upper()
            place = tokens.texts[name][rows["start"][first] :]
            yield record[name], Kind.DERIVED, f"{initials} {place}"
