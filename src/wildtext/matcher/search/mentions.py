"""Find the names that a string may mention."""

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Ragged, Rows
from wildtext.matcher.index.vocabulary import SIMILARITY, Reading
from wildtext.matcher.search.alignment import HIT, MENTION, align, measure

_REACHED = np.dtype([("name", "i4"), ("merit", "f4")])
_MOST_REACHED = 50_000  # names for one string
_PARTIAL_NAMES_A_TOKEN = 2
_LOWEST_SCORE = 0.2
_JOINED = SIMILARITY[Reading.PART]


@kernel
def find_mentions(
    strings: Ragged, readings: Ragged, postings: Ragged, names: Rows, name_words: Rows
) -> Ragged:
    """Each string's mentions. Row 0 belongs to none of them, and stands for an absent one."""
    tokens = strings.rows
    first_hit = np.zeros(len(postings.offsets), np.int32)
    strength = np.zeros(len(postings.offsets), np.float32)
    visited = np.zeros(len(names), np.int32)
    longest = np.diff(strings.offsets).max() * (np.append(np.diff(readings.offsets), 0).max() + 1)
    hits = np.zeros(longest + 1, HIT)
    trial, best = np.zeros(64, np.int32), np.zeros(64, np.int32)
    reached = np.zeros(_MOST_REACHED, _REACHED)
    mentions, count = np.zeros(32 * len(strings.offsets), MENTION), 1
    offsets, blank = np.ones(len(strings.offsets), np.int64), np.zeros(1, MENTION)
    mentions[0].name = mentions[0].first = mentions[0].last = -1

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
                if not align(words, tokens, hits, first_hit, trial, best, low, high):
                    break
                mentions[count] = blank[0]
                mention = mentions[count]
                mention.string, mention.name = string, candidate.name
                measure(mention, name.weight, words, tokens, hits, strength, best)
                low, high = mention["first"], mention["last"]
                count += mention.score >= _LOWEST_SCORE
        for hit in range(1, hit_count):
            first_hit[hits[hit].term], strength[hits[hit].term] = 0, 0
        offsets[string + 1] = count
    return Ragged(offsets, mentions[:count])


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
                similarity, kind = readings.rows[reading].similarity, readings.rows[reading].kind
            else:
                term, width = tokens[token].joined, 2
                similarity, kind = _JOINED, Reading.VARIANT.value
            if term < 0 or kind > tokens[token].loosest:
                continue
            hit = hits[count]
            hit.term, hit.token, hit.width, hit.similarity = term, token, width, similarity
            hit.kind = kind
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
