"""Find the names that a string may mention."""

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Indices, Ragged, Row, Rows
from wildtext.matcher.index.schema import OTHER_TERMS, POSTING_SCALE
from wildtext.matcher.index.vocabulary import SIMILARITY, Expansion
from wildtext.matcher.search.alignment import HIT, MENTION, align, measure
from wildtext.matcher.search.prescore import LOWEST_BY_WORDS, LOWEST_PRESCORE, by_words
from wildtext.matcher.text.lexicon import Role

_REACHED = np.dtype([("name", "i4"), ("first", "i4"), ("merit", "f4"), ("is_partial", "i4")])
_MOST_REACHED = 50_000  # names for one string
_PARTIAL_NAMES_A_TOKEN = 1.5
_LOWEST_SCORE = 0.2
_JOINED, _SURELY = SIMILARITY[Expansion.PART], SIMILARITY[Expansion.MISSPELLING]
_MOST_GUESSED_POSTINGS = 300
_SURE = 1.0  # merit


@kernel
def find_mentions(
    strings: Ragged,
    expansions: Ragged,
    postings: Ragged,
    names: Rows,
    name_words: Rows,
    prune: bool,
) -> Ragged:
    """Each string's mentions: names aligned with its tokens. Row 0 is the null mention.

    With `prune`, the poorest names are sought only in strings that have no sure one.
    """
    tokens = strings.rows
    first_hit = np.zeros(len(postings.offsets), np.int32)
    strength = np.zeros(len(postings.offsets), np.float32)
    seen = np.zeros(len(names), np.uint8)
    hits = np.zeros(_longest(strings.offsets) * (_longest(expansions.offsets) + 1) + 1, HIT)
    trial, best = np.zeros(64, np.int32), np.zeros(64, np.int32)
    reached = np.zeros(_MOST_REACHED, _REACHED)
    merits = np.zeros(_MOST_REACHED, np.float32)
    mentions, count = np.empty(100 * len(strings.offsets), MENTION), 1
    offsets, blank = np.ones(len(strings.offsets), np.int64), np.zeros(1, MENTION)
    mentions[0] = blank[0]
    mentions[0].name = mentions[0].first = mentions[0].last = -1

    for string in range(len(strings.offsets) - 1):
        start, end = strings.offsets[string], strings.offsets[string + 1]
        hit_count = _list_hits(tokens, start, end, expansions, hits, first_hit, strength)
        lowest = LOWEST_PRESCORE if prune else LOWEST_BY_WORDS
        while True:
            size = _reach(hits[:hit_count], strength, postings, lowest, reached)
            size, best_merit = _weigh_all(reached[:size], names, name_words, strength, lowest, seen)
            if best_merit >= _SURE or lowest == LOWEST_BY_WORDS:
                break
            lowest = LOWEST_BY_WORDS
        # Align every name that is nearly complete, and the best of the many partial ones.
        budget = min(12 + int(_PARTIAL_NAMES_A_TOKEN * (end - start)), _MOST_REACHED)
        lowest = _lowest_within_budget(reached[:size], merits[:budget])
        for candidate in reached[:size]:
            if candidate.is_partial and candidate.merit < lowest:
                continue
            if count + 2 > len(mentions):
                mentions = np.concatenate((mentions, mentions))
            name = names[candidate.name]
            words = name_words[name.first : name.first + name.length]
            # A name may occur twice, as in "X University Hospital, X University".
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
def _longest(offsets: Indices) -> int:
    longest = 0
    for row in range(1, len(offsets)):
        longest = max(longest, offsets[row] - offsets[row - 1])
    return longest


@step
def _lowest_within_budget(reached: Rows, best: NDArray[np.float32]) -> float:
    """The lowest of the `len(best)` highest merits of partial names, or minus infinity."""
    for place in range(len(best)):
        best[place] = -np.inf
    for each in reached:
        place = len(best) - 1
        if each.is_partial and best[place] < each.merit:
            while place and best[place - 1] < each.merit:
                best[place] = best[place - 1]
                place -= 1
            best[place] = each.merit
    return float(best[-1])


@step
def _reach(
    hits: Rows, strength: NDArray[np.float32], postings: Ragged, lowest: float, reached: Rows
) -> int:
    """List the names whose postings allow a merit of `lowest`, some more than once."""
    needed = np.float32(POSTING_SCALE * (lowest - LOWEST_PRESCORE))
    count = 0
    for hit in hits[1:]:
        if hit.next:  # the term has been visited for another of its tokens
            continue
        entries = postings.rows[postings.offsets[hit.term] : postings.offsets[hit.term + 1]]
        if strength[hit.term] < _SURELY and len(entries) > _MOST_GUESSED_POSTINGS:
            continue
        own = strength[hit.term]
        for entry in entries[: len(reached) - count]:
            at_most = np.float32(entry.slack) + np.float32(entry.shares[OTHER_TERMS]) * own
            for other in range(OTHER_TERMS):
                at_most += np.float32(entry.shares[other]) * strength[np.uint32(entry.terms[other])]
            reached[count].name = entry.name
            count += at_most >= needed
    return count


@step
def _weigh_all(
    reached: Rows,
    names: Rows,
    name_words: Rows,
    strength: NDArray[np.float32],
    lowest: float,
    seen: NDArray[np.uint8],
) -> tuple[int, float]:
    """Move the names of at least `lowest` merit to the front. Gives their count and best merit."""
    # Prefetch: in short loops without branches, the processor overlaps the cache misses.
    for each in reached:
        each.first, seen[each.name] = names[each.name].first, 0
    for each in reached:
        each.merit = name_words[each.first].weight
    kept, best = 0, -np.inf
    for each in reached:
        name = names[each.name]
        _weigh(each, name, name_words[name.first : name.first + name.length], strength)
        is_new, seen[each.name] = seen[each.name] == 0, 1
        reached[kept], best = each, max(best, each.merit)
        kept += is_new & (each.merit >= lowest)
    return kept, best


@step
def _weigh(reached: Row, name: Row, words: Rows, strength: NDArray[np.float32]) -> None:
    """Set a name's merit, which is its prescore if word order is ignored."""
    covered = rarest = place = general = 0.0
    head = False
    for word in words:  # without branches, which could not be predicted
        held = strength[np.uint32(word.term)]
        covered += word.weight * held
        rarest = max(rarest, word.weight * (held >= _SURELY))
        missing = word.weight * (held == 0)
        place += missing * (word.role == Role.PLACE)
        general += missing * ((word.role == Role.UNIT) | (word.role == Role.SUBJECT))
        head |= (held == 0) & (word.role == Role.HEAD)
    merit = by_words(name, covered, rarest, place, general, head)
    reached["merit"] = merit if covered >= name["enough"] else -np.inf
    reached["is_partial"] = covered <= 0.88 * name["weight"]


@step
def _list_hits(
    tokens: Rows,
    start: int,
    end: int,
    expansions: Ragged,
    hits: Rows,
    first_hit: NDArray[np.int32],
    strength: NDArray[np.float32],
) -> int:
    count = 1
    for token in range(end - 1, start - 1, -1):
        word = tokens[token].word
        # One extra iteration, for this token joined to the next: "Jiao Tong" as "Jiaotong".
        for expansion in range(expansions.offsets[word], expansions.offsets[word + 1] + 1):
            if expansion < expansions.offsets[word + 1]:
                term, width = expansions.rows[expansion].term, 1
                similarity, kind = (
                    expansions.rows[expansion].similarity,
                    expansions.rows[expansion].kind,
                )
            else:
                term, width = tokens[token].joined, 2
                similarity, kind = _JOINED, Expansion.VARIANT.value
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
