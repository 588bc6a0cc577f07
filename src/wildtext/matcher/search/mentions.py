"""Find the names that a string may mention, and align each with the string's words."""

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.compiled.arrays import Ragged, Rows, kernel, step
from wildtext.matcher.index.vocabulary import PART
from wildtext.matcher.text.lexicon import Role

# Weights are sums over the name's words, each scaled by how well its token spells it.
MENTION = np.dtype(
    [
        *((field, "i4") for field in ("string", "name", "first", "last")),
        ("score", "f4"),  # a rough quality, for pruning
        ("near", "f4"),  # weight found between the tokens `first` and `last`
        ("far", "f4"),  # weight found elsewhere in the string
        ("blurred", "f4"),  # weight lost to abbreviations, synonyms and misspellings
        ("missing_proper", "f4"),
        ("missing_place", "f4"),
        ("missing_head", "f4"),
        ("missing_general", "f4"),
        ("missing_words", "f4"),
        ("missing_start", "f4"),  # words before the first one found
        ("missing_end", "f4"),
        ("respelt", "f4"),  # words found in another spelling or language
        ("inserted", "f4"),  # weight of the string's own words between `first` and `last`
        ("inversions", "f4"),
        ("relinked", "f4"),  # words that follow "of" in only one of the name and the string
        ("commas", "f4"),
        ("filled", "f4"),  # the share of its segments that the mention explains
    ]
)
# A term at a token. The hits of one term form a list through `next`; hit 0 ends it.
_HIT = np.dtype(
    [
        *((field, "i4") for field in ("term", "token", "width", "next", "depth")),
        ("similarity", "f4"),
    ]
)
_REACHED = np.dtype([("name", "i4"), ("merit", "f4")])
_MOST_REACHED = 50_000  # names for one string
_PARTIAL_NAMES_A_TOKEN = 2
_MOST_HITS = 12  # of one term in one string
_LOWEST_SCORE = 0.2
_LONGEST_GAP = 2  # tokens between two words of a name


@kernel
def find_mentions(
    strings: Ragged, readings: Ragged, postings: Ragged, names: Rows, name_words: Rows
) -> Rows:
    tokens = strings.rows
    first_hit = np.zeros(len(postings.offsets), np.int32)
    strength = np.zeros(len(postings.offsets), np.float32)
    visited = np.zeros(len(names), np.int32)
    longest = np.diff(strings.offsets).max() * (np.append(np.diff(readings.offsets), 0).max() + 1)
    hits = np.zeros(longest + 1, _HIT)
    trial, best = np.zeros(64, np.int32), np.zeros(64, np.int32)
    reached = np.zeros(_MOST_REACHED, _REACHED)
    mentions, count = np.zeros(64 * len(strings.offsets), MENTION), 0

    for string in range(len(strings.offsets) - 1):
        start, end = strings.offsets[string], strings.offsets[string + 1]
        hit_count = _list_hits(tokens, start, end, readings, hits, first_hit, strength)
        size = _reach(
            hits[:hit_count], strength, postings, names, name_words, visited, string + 1, reached
        )
        # Every name that is all but whole is aligned, and the best of the many that are not.
        budget = 10 + _PARTIAL_NAMES_A_TOKEN * (end - start)
        merits = np.sort(reached["merit"][:size][reached["merit"][:size] < np.inf])
        lowest = merits[-budget] if len(merits) > budget else 0
        for candidate in reached[:size]:
            if candidate.merit < lowest:
                continue
            if count + 2 > len(mentions):
                mentions = np.concatenate((mentions, mentions))
            name = names[candidate.name]
            words = name_words[name.first : name.first + name.length]
            # A name may stand twice, as in "X University Hospital, X University".
            low = high = -1
            for _ in range(1 + _all_repeated(words, hits, first_hit)):
                if not _align(words, tokens, hits, first_hit, trial, best, low, high):
                    break
                mention = mentions[count]
                mention.string, mention.name = string, candidate.name
                _describe(mention, name.weight, words, tokens, hits, strength, best)
                low, high = mention["first"], mention["last"]
                count += mention.score >= _LOWEST_SCORE
        for hit in range(1, hit_count):
            first_hit[hits[hit].term], strength[hits[hit].term] = 0, 0
    return mentions[:count]


@step
def _reach(
    hits: Rows,
    strength: NDArray[np.float32],
    postings: Ragged,
    names: Rows,
    name_words: Rows,
    visited: NDArray[np.int32],
    visit: int,
    reached: Rows,
) -> int:
    """List the names of which the string holds enough, wherever their words stand."""
    count = 0
    for hit in hits[1:]:
        if hit.next:  # the term has been visited for another of its tokens
            continue
        for entry in postings.rows[postings.offsets[hit.term] : postings.offsets[hit.term + 1]]:
            # Most names fail on their weightiest words, without a visit to their own rows.
            at_most = entry.slack + entry.share * strength[hit.term]
            at_most += entry.second_share * strength[entry.second]
            at_most += entry.third_share * strength[entry.third]
            if at_most < 0 or visited[entry.name] == visit:
                continue
            visited[entry.name] = visit
            name, covered = names[entry.name], 0.0
            for word in name_words[name.first : name.first + name.length]:
                covered += word.weight * strength[word.term]
            if covered >= name.enough and count < len(reached):
                coverage = covered / name.weight
                reached[count].name = entry.name
                reached[count].merit = np.inf if coverage > 0.88 else covered * coverage**2
                count += 1
    return count


@step
def _list_hits(
    tokens: Rows,
    start: int,
    end: int,
    readings: Ragged,
    hits: Rows,
    first_hit: NDArray[np.int32],
    strength: NDArray[np.float32],
) -> int:
    count = 1
    for token in range(end - 1, start - 1, -1):
        word = tokens[token].word
        # The extra turn is for the word that this token makes with the next.
        for reading in range(readings.offsets[word], readings.offsets[word + 1] + 1):
            if reading < readings.offsets[word + 1]:
                term, width = readings.rows[reading].term, 1
                similarity = readings.rows[reading].similarity
            else:
                term, width, similarity = tokens[token].joined, 2, np.float32(PART)
            if term < 0 or hits[first_hit[term]].depth >= _MOST_HITS:
                continue
            hit = hits[count]
            hit.term, hit.token, hit.width, hit.similarity = term, token, width, similarity
            hit.next, hit.depth = first_hit[term], hits[first_hit[term]].depth + 1
            first_hit[term], strength[term] = count, max(strength[term], similarity)
            count += 1
    return count


@step
def _all_repeated(words: Rows, hits: Rows, first_hit: NDArray[np.int32]) -> bool:
    repeated = 0
    for word in words:
        repeated += hits[first_hit[word.term]].depth > 1
    return repeated == len(words)


@step
def _align(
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
    size, best_value = len(words), -np.inf
    for word in range(size):
        best[word] = 0
    for anchor in range(size):
        seed = first_hit[words[anchor].term]
        while seed:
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
    """Add to a span, one at a time, the name's word that costs least to reach."""
    for word in range(len(words)):
        taken[word] = 0
    taken[anchor] = seed
    low, high = hits[seed].token, hits[seed].token + hits[seed].width - 1
    value = words[anchor].weight * hits[seed].similarity
    while True:
        cheapest, next_word, next_hit = np.inf, -1, 0
        for word in range(len(words)):
            hit = 0 if taken[word] else first_hit[words[word].term]
            while hit:
                token = hits[hit].token
                gap = max(low - token - hits[hit].width, token - high - 1, 0)
                commas = max(
                    tokens[low].segment - tokens[token].segment,
                    tokens[token].segment - tokens[high].segment,
                    0,
                )
                if gap <= (0 if commas else _LONGEST_GAP):
                    cost = gap + 0.9 * commas + 1 - hits[hit].similarity
                    cost += 0.4 * ((token > hits[seed].token) != (word > anchor))
                    if low <= token <= high and hits[hit].similarity != np.float32(PART):
                        for other in range(len(words)):
                            used = hits[taken[other]]
                            if used.token <= token < used.token + used.width:
                                cost = np.inf
                    if cost < cheapest:
                        cheapest, next_word, next_hit = cost, word, hit
                hit = hits[hit].next
        if next_word < 0:
            return float(value)
        taken[next_word] = next_hit
        low = min(low, hits[next_hit].token)
        high = max(high, hits[next_hit].token + hits[next_hit].width - 1)
        value += words[next_word].weight * hits[next_hit].similarity - cheapest


@step
def _describe(
    mention: Rows,
    weight: float,
    words: Rows,
    tokens: Rows,
    hits: Rows,
    strength: NDArray[np.float32],
    taken: NDArray[np.int32],
) -> None:
    near = far = blurred = proper = place = head = general = explained = 0.0
    missing = respelt = inversions = relinked = 0
    low, high, previous, first_word, last_word = len(tokens), -1, -1, len(words), -1
    for number in range(len(words)):
        word, hit = words[number], hits[taken[number]]
        if taken[number]:
            near += word.weight * hit.similarity
            blurred += word.weight * (1 - hit.similarity)
            respelt += tokens[hit.token].spelling != word.spelling
            inversions += hit.token < previous
            relinked += hit.token > previous >= 0 and tokens[hit.token].linked != word.linked
            if hit.token != previous:
                for token in range(hit.token, hit.token + hit.width):
                    explained += tokens[token].weight
            previous = hit.token
            low, high = min(low, hit.token), max(high, hit.token + hit.width - 1)
            first_word, last_word = min(first_word, number), number
        elif strength[word.term] > 0 and word.role != Role.HEAD:
            far += word.weight * strength[word.term]
        else:
            missing += 1
            if word.role == Role.PROPER or word.role == Role.NUMBER:
                proper += word.weight
            elif word.role == Role.PLACE:
                place += word.weight
            elif word.role == Role.HEAD:
                head += word.weight
            else:
                general += word.weight

    inside, around = 0.0, tokens[low].segment_weight
    for token in range(low, high + 1):
        inside += tokens[token].weight
        if token > low and tokens[token].segment != tokens[token - 1].segment:
            around += tokens[token].segment_weight
        if tokens[token].role == Role.PLACE or tokens[token].role == Role.NUMBER:
            around += tokens[token].weight
    mention["first"], mention["last"] = low, high
    mention["near"], mention["far"], mention["blurred"] = near, far, blurred
    mention["missing_proper"], mention["missing_place"] = proper, place
    mention["missing_head"], mention["missing_general"] = head, general
    mention["missing_start"], mention["missing_end"] = first_word, len(words) - 1 - last_word
    mention["missing_words"], mention["respelt"] = missing, respelt
    mention["inserted"], mention["inversions"] = max(inside - explained, 0.0), inversions
    mention["relinked"] = relinked
    mention["commas"] = tokens[high].segment - tokens[low].segment
    mention["filled"] = min(explained / around, 1.0)
    coverage = (near + 0.3 * blurred + 0.6 * far) / weight
    mention["score"] = (
        coverage**1.5 * (0.55 + 0.35 * mention["filled"] + 0.01 * min(near + far, 25.0))
        - 0.015 * mention["inserted"]
        - 0.03 * (inversions + mention["commas"])
        - 0.002 * (respelt + relinked)
    )
