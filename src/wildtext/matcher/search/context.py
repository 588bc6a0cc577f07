"""The words on either side of a mention, which tell a whole name from part of a longer one."""

import numpy as np

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Ragged, Row, Rows
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import COMMA, NEW_STRING, WEAK_BREAK

# The weight of each role's words: in the mention's phrase before it and after it, inside it, and
# in the rest of its segment.
_BEFORE, _AFTER, _INSIDE, _AROUND = range(4)
_ROLES = len(Role)
ROLE_WEIGHTS = [
    f"{role.name.lower()}_{side}"
    for side in ("before", "after", "inside", "around")
    for role in Role
]
CONTEXT = np.dtype(
    [
        (field, "f4")
        for field in (
            *("gap_before", "gap_after", "linked_before", "linked_after"),
            *("role_before", "role_after", "weight_before", "weight_after"),
            *("role_first", "role_last", "sector_last", "hyphens", "splits_word", "after_initial"),
            *("tokens_before", "tokens_after", "segments_before", "mention_tokens", "letters"),
            *("capitals", "lower_case", "unspaced", "capitals_around"),
            *("rest_before", "rest_after"),  # weight in its phrase, without address words
            *("distinction_before", "distinction_after"),  # of the next word in its phrase
            *("sector_before", "sector_after", "sector_inside", "sector_differs"),
            *("legal_form", "heads_later", "opens_with_unit"),
            "spelt_out",  # the share of an acronym's letters that begin the words next to it
            *("words_at_home", "words_abroad"),  # how typical the other words are of its country
            "name_at_home",  # the same for the mention's own words
        )
    ]
)
_REACH = 40  # tokens on either side


@kernel
def contexts(
    strings: Ragged, written: Rows, letters: Ragged, mentions: Rows, names: Rows, homes: Rows
) -> tuple[Rows, Floats]:
    """CONTEXT and ROLE_WEIGHTS for each mention, with its name and its record beside it."""
    tokens = strings.rows
    found = np.zeros(len(mentions), CONTEXT)
    weights = np.zeros((len(mentions), 4 * _ROLES), np.float32)
    for number in range(len(mentions)):
        mention, row = mentions[number], found[number]
        start, end = strings.offsets[mention.string], strings.offsets[mention.string + 1]
        first, last = mention.first, mention.last
        _note_countries(row, tokens, start, end, first, last, homes[number].country)
        if mention.name < 0:
            continue
        _note_edges(row, tokens, written, start, end, first, last)
        for token in range(first, last + 1):
            weights[number, _INSIDE * _ROLES + tokens[token].role] += tokens[token].weight
            row.sector_inside = max(row.sector_inside, written[token].sector)
            row.legal_form += tokens[token].role == Role.COMPANY
        _note_side(row, weights[number], tokens, written, first, max(start, first - _REACH), -1)
        _note_side(row, weights[number], tokens, written, last, min(end - 1, last + _REACH), 1)
        beside = max(row.sector_before, row.sector_after)
        row.sector_differs = beside > 0 and beside != names[number].sector
        if first == last:
            row.spelt_out = max(
                _spelt_out(tokens, letters, first, start, first - 1),
                _spelt_out(tokens, letters, first, end - 1, first + 1),
            )
    return found, weights


@step
def _note_edges(
    row: Row, tokens: Rows, written: Rows, start: int, end: int, first: int, last: int
) -> None:
    row["gap_before"], row["linked_before"] = written[first].gap, written[first].linked
    row["gap_after"], row["role_before"], row["role_after"] = NEW_STRING, -1, -1
    row["role_first"], row["role_last"] = tokens[first].role, tokens[last].role
    row["sector_last"], row["hyphens"] = written[last].sector, written[first].hyphen
    row["after_initial"] = written[first].initial > 0
    if first > start:
        row["splits_word"] = written[first - 1].start == written[first].start
        row["role_before"], row["weight_before"] = tokens[first - 1].role, tokens[first - 1].weight
    if last + 1 < end:
        row["splits_word"] += written[last + 1].start == written[last].start
        row["hyphens"] += 2 * written[last + 1].hyphen
        row["gap_after"], row["linked_after"] = written[last + 1].gap, written[last + 1].linked
        row["role_after"], row["weight_after"] = tokens[last + 1].role, tokens[last + 1].weight
        row["legal_form"] = tokens[last + 1].role == Role.COMPANY
    row["tokens_before"], row["tokens_after"] = first - start, end - 1 - last
    row["segments_before"] = tokens[first].segment - tokens[start].segment
    row["mention_tokens"] = last - first + 1
    row["letters"] = written[last].end - written[first].start
    row["capitals"], row["lower_case"] = written[first].upper, written[first].lower
    row["unspaced"] = written[first].unspaced


@step
def _note_side(
    row: Row, weights: Floats, tokens: Rows, written: Rows, edge: int, limit: int, way: int
) -> None:
    """Walk away from the mention's token `edge`, as far as `limit`."""
    gap, rest, sector, distinction = 0, 0.0, 0, 0.0
    for token in range(edge + way, limit + way, way):
        role, weight = tokens[token].role, tokens[token].weight
        gap = max(gap, written[max(token, token - way)].gap)
        row["heads_later"] += way > 0 and role == Role.HEAD
        if gap < COMMA:
            weights[_AROUND * _ROLES + role] += weight
            row["capitals_around"] += written[token].upper
            if way < 0:
                row["opens_with_unit"] = role == Role.UNIT
        if gap < WEAK_BREAK:
            weights[(_AFTER if way > 0 else _BEFORE) * _ROLES + role] += weight
            rest += weight * (role != Role.NUMBER and role != Role.PLACE)
            sector = max(sector, written[token].sector)
            distinction += tokens[token].distinction * (token == edge + way)
    if way > 0:
        row["rest_after"], row["sector_after"], row["distinction_after"] = rest, sector, distinction
    else:
        row["rest_before"], row["sector_before"] = rest, sector
        row["distinction_before"] = distinction


@step
def _note_countries(
    row: Row, tokens: Rows, start: int, end: int, first: int, last: int, country: int
) -> None:
    for token in range(start, end if country else start):
        share, is_home = tokens[token].country_share, tokens[token].country == country
        if first <= token <= last:
            row["name_at_home"] += (share if is_home else -share) ** 3
        elif is_home:
            row["words_at_home"] = max(row["words_at_home"], share)
        else:
            row["words_abroad"] = max(row["words_abroad"], share)


@step
def _spelt_out(tokens: Rows, letters: Ragged, acronym: int, limit: int, neighbour: int) -> float:
    """Compare the acronym with the initials of its neighbour's segment, from that end."""
    way, word = neighbour - acronym, tokens[acronym].word
    size = letters.offsets[word + 1] - letters.offsets[word]
    at = letters.offsets[word] if way > 0 else letters.offsets[word + 1] - 1
    matched = 0
    for token in range(neighbour, limit + way, way):
        if tokens[token].segment != tokens[neighbour].segment or matched == size:
            break
        initial = letters.rows[letters.offsets[tokens[token].word]]
        matched += initial == letters.rows[at + way * matched]
    return float(matched / size)
