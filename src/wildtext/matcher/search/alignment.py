"""Align one name with a string's words, and measure how the two differ."""

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import step
from wildtext.matcher.compiled.arrays import Row, Rows
from wildtext.matcher.index.vocabulary import Expansion
from wildtext.matcher.text.lexicon import Role

# Weights are sums over the name's words, each scaled by how well its token spells it.
MEASURES = (
    "score",  # overall quality from 0 to 1, for pruning
    "near",  # weight found between the tokens `first` and `last`
    "far",  # weight found elsewhere in the string
    "far_place",
    "blurred",  # weight lost to abbreviations, synonyms and misspellings
    "abbreviated",
    "guessed",  # weight of the words found by a misspelling or a common stem
    "guessed_from",  # the lowest weight among their tokens: a common word is seldom a typo
    "guessed_places",  # how many of their tokens are place names as written
    "initialled",  # weight of the words written as initials: "V. Fazzi"
    "kindred",  # weight of the words found as another kind of institution
    "rarest_exact",  # the highest weight of a word found in its exact spelling
    "rarest_missing",
    "missing_distinction",  # summed over the missing words
    "missing_proper",
    "missing_place",
    "missing_head",
    "missing_general",
    "missing_words",
    "missing_start",  # words before the first one found
    "missing_end",
    "respelt",  # words found in another spelling or language
    "inserted",  # weight of the string's own words between `first` and `last`
    "inserted_distinction",
    "inversions",
    "relinked",  # words that follow "of" in only one of the name and the string
    "commas",
    "filled",  # the share of its segments that the mention explains
)
MENTION = np.dtype(
    [
        *((field, "i4") for field in ("string", "name", "first", "last")),
        *((field, "f4") for field in MEASURES),
    ]
)
# An occurrence of a term at a token. A term's hits form a linked list through `next`, ended by 0.
HIT = np.dtype(
    [
        *((field, "i4") for field in ("term", "token", "width", "next", "depth", "kind")),
        ("similarity", "f4"),
    ]
)
_MOST_SEEDS = 6  # hits of one term; a word repeated more often is a poor anchor
_IN_ADDRESS = 0.25
_LONGEST_GAP = 2  # tokens between two words of a name


@step
def align(
    words: Rows,
    tokens: Rows,
    hits: Rows,
    first_hit: NDArray[np.int32],
    trial: NDArray[np.int32],
    best: NDArray[np.int32],
    low: int,
    high: int,
) -> bool:
    """Put in `best` the hit for each word of a name, or 0: the best span grown from any hit
    outside the tokens `low` to `high`. False if there is no such hit."""
    size, best_value, fewest = len(words), -np.inf, len(hits)
    for word in range(size):
        best[word] = 0
        if first_hit[words[word].term]:
            fewest = min(fewest, hits[first_hit[words[word].term]].depth)
    for anchor in range(size):
        seed = first_hit[words[anchor].term]
        if hits[seed].depth > max(fewest, _MOST_SEEDS):
            continue
        for _ in range(min(hits[seed].depth, 4 * _MOST_SEEDS)):
            if best[anchor] != seed and not low <= hits[seed].token <= high:
                value = _grow(words, tokens, hits, first_hit, trial, anchor, seed)
                if value > best_value:
                    best_value = value
                    for word in range(size):
                        best[word] = trial[word]
            seed = hits[seed].next
    return best_value > -np.inf


@step
def _grow(
    words: Rows,
    tokens: Rows,
    hits: Rows,
    first_hit: NDArray[np.int32],
    taken: NDArray[np.int32],
    anchor: int,
    seed: int,
) -> float:
    """Grow an alignment greedily from one hit, adding the cheapest remaining word each time."""
    for word in range(len(words)):
        taken[word] = 0
    taken[anchor] = seed
    low, high = hits[seed].token, hits[seed].token + hits[seed].width - 1
    value = _worth(words[anchor], hits[seed], tokens)
    while True:
        cheapest, next_word, next_hit = np.inf, -1, 0
        for word in range(len(words)):
            hit = 0 if taken[word] else first_hit[words[word].term]
            while hit and hits[hit].token <= high + _LONGEST_GAP + 1:
                token = hits[hit].token
                position = tokens[token].position
                gap = max(
                    tokens[low].position - position - hits[hit].width,
                    position - tokens[high].position - 1,
                    0,
                )
                commas = max(
                    tokens[low].segment - tokens[token].segment,
                    tokens[token].segment - tokens[high].segment,
                    0,
                )
                if gap <= (0 if commas else _LONGEST_GAP):
                    cost = gap + 0.9 * commas + 1 - hits[hit].similarity
                    cost += 0.4 * ((token > hits[seed].token) != (word > anchor))
                    if low <= token <= high and _is_used(hits, taken, len(words), hit):
                        cost = np.inf
                    if cost < cheapest:
                        cheapest, next_word, next_hit = cost, word, hit
                hit = hits[hit].next
        if next_word < 0:
            return float(value)
        taken[next_word] = next_hit
        low = min(low, hits[next_hit].token)
        high = max(high, hits[next_hit].token + hits[next_hit].width - 1)
        value += _worth(words[next_word], hits[next_hit], tokens) - cheapest


@step
def _worth(word: Row, hit: Row, tokens: Rows) -> float:
    """A place in the address also counts from afar, so it must not draw the mention to itself."""
    in_address = tokens[hit["token"]].segment_weight == 0
    return float(word["weight"] * hit["similarity"] * (_IN_ADDRESS if in_address else 1))


@step
def _is_used(hits: Rows, taken: NDArray[np.int32], size: int, hit: int) -> bool:
    """Whether the hit's token is already aligned. A joined token may align with several words."""
    for word in range(size):
        used = hits[taken[word]]
        are_parts = used.kind == Expansion.PART and hits[hit].kind == Expansion.PART
        if used.token <= hits[hit].token < used.token + used.width and not are_parts:
            return True
    return False


@step
def measure(
    mention: Row,
    weight: float,
    words: Rows,
    tokens: Rows,
    hits: Rows,
    strength: NDArray[np.float32],
    taken: NDArray[np.int32],
) -> None:
    """Fill in a mention, which must be zeroed, from the hits that `align` took."""
    explained = distinction = 0.0
    low, high, previous, first_word, last_word = len(tokens), -1, -1, len(words), -1
    mention["guessed_from"] = 20
    for number in range(len(words)):
        word, hit = words[number], hits[taken[number]]
        if taken[number]:
            _note_found(mention, word, hit, tokens[hit.token])
            mention["inversions"] += hit.token < previous
            if hit.token > previous >= 0:
                mention["relinked"] += tokens[hit.token].linked != word.linked
            if hit.token != previous:
                for token in range(hit.token, hit.token + hit.width):
                    explained += tokens[token].weight
                    distinction -= tokens[token].distinction
            previous = hit.token
            low, high = min(low, hit.token), max(high, hit.token + hit.width - 1)
            first_word, last_word = min(first_word, number), number
        elif _is_initialled(words, number, tokens, hits, taken):
            mention["initialled"] += word.weight
            mention["near"] += 0.7 * word.weight
            mention["blurred"] += 0.3 * word.weight
        elif strength[word.term] > 0.7 and word.role != Role.HEAD:
            mention["far"] += word.weight * strength[word.term]
            mention["far_place"] += word.weight * (word.role == Role.PLACE)
        elif word.role != Role.COMPANY:
            _note_missing(mention, word)

    inside, around = 0.0, tokens[low].segment_weight
    for token in range(low, high + 1):
        distinction += tokens[token].distinction
        is_postcode = token > low and tokens[token].position == tokens[token - 1].position
        inside += tokens[token].weight * (not is_postcode)
        if token > low and tokens[token].segment != tokens[token - 1].segment:
            around += tokens[token].segment_weight
        if tokens[token].role == Role.PLACE or tokens[token].role == Role.NUMBER:
            around += tokens[token].weight
    mention["first"], mention["last"] = low, high
    mention["missing_start"], mention["missing_end"] = first_word, len(words) - 1 - last_word
    mention["inserted"] = max(inside - explained - 0.01, 0.0)
    mention["inserted_distinction"] = distinction * (mention["inserted"] > 0)
    mention["commas"] = tokens[high].segment - tokens[low].segment
    mention["filled"] = min(explained / around, 1.0)
    found = mention["near"] + mention["far"]
    coverage = (mention["near"] + 0.3 * mention["blurred"] + 0.6 * mention["far"]) / weight
    mention["score"] = (
        coverage * np.sqrt(coverage) * (0.55 + 0.35 * mention["filled"] + 0.01 * min(found, 25.0))
        - 0.015 * mention["inserted"]
        - 0.03 * (mention["inversions"] + mention["commas"])
        - 0.002 * (mention["respelt"] + mention["relinked"])
    )


@step
def _is_initialled(
    words: Rows, number: int, tokens: Rows, hits: Rows, taken: NDArray[np.int32]
) -> bool:
    for later in range(number + 1, min(number + 3, len(words))):
        if taken[later]:
            return bool(tokens[hits[taken[later]].token].initial == words[number].letter)
    return False


@step
def _note_found(mention: Row, word: Row, hit: Row, token: Row) -> None:
    mention["near"] += word["weight"] * hit["similarity"]
    mention["blurred"] += word["weight"] * (1 - hit["similarity"])
    mention["respelt"] += token["spelling"] != word["spelling"]
    if hit["kind"] <= Expansion.PART:
        mention["rarest_exact"] = max(mention["rarest_exact"], word["weight"])
    elif hit["kind"] == Expansion.ABBREVIATION:
        mention["abbreviated"] += word["weight"]
    elif hit["kind"] == Expansion.KIN:
        mention["kindred"] += word["weight"]
    elif hit["kind"] != Expansion.SYNONYM:
        mention["guessed"] += word["weight"]
        mention["guessed_from"] = min(mention["guessed_from"], token["weight"])
        mention["guessed_places"] += token["role"] == Role.PLACE


@step
def _note_missing(mention: Row, word: Row) -> None:
    mention["missing_words"] += 1
    mention["missing_distinction"] += word["distinction"]
    mention["rarest_missing"] = max(mention["rarest_missing"], word["weight"])
    if word["role"] == Role.PROPER or word["role"] == Role.NUMBER:
        mention["missing_proper"] += word["weight"]
    elif word["role"] == Role.PLACE:
        mention["missing_place"] += word["weight"]
    elif word["role"] == Role.HEAD:
        mention["missing_head"] += word["weight"]
    else:
        mention["missing_general"] += word["weight"]


@step
def flaws(mention: Row) -> float:
    """The number of ways in which a mention departs from its name, spelling aside."""
    scattered = (mention["far"] > 0) * 1.0 + (mention["inserted"] > 0) + (mention["kindred"] > 0)
    return float(mention["missing_words"] + mention["inversions"] + scattered)
