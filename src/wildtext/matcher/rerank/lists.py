"""Rerank by whole-string similarity as well as by mentions, for lists of any kind of name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wildtext.matcher.boosting.trees import Features, sigmoid
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, positions_in, ranges, ranks
from wildtext.matcher.rerank.scored import Pairs, Scored
from wildtext.matcher.similarity.features import ABSENT, Columns, Comparison, Similarity

_MENTION_FEATURES = (
    *("score", "found_share", "flaws", "name_is_acronym", "name_weight"),
    *("in_place", "place_lead", "country_differs", "rival_total_apart", "rival_containing"),
    *("segments", "heads", "units"),
)
# A weighted mean of cosines, to prune the candidates before the costly features.
_BLEND = {"text_cosine": 1.0, "profile_cosine": 0.5, "meaning_cosine": 1.0}
_SHORTLISTED, _FINALISTS = 12, 6
_PLAUSIBLE = 0.01
_NAMED = 0.3  # the confidence at which a mention shows which words name the record


def shortlist(
    similarity: Similarity,
    strings: Sequence[str],
    mentioned: Scored,
    confidence: Floats,
    wanted: Pairs | None = None,
) -> Scored:
    """Join the mentioned records with the most similar ones, and describe the best of them."""
    comparison, size = Comparison(similarity, strings), len(similarity.tfidf.sizes)
    plausible = mentioned.take(confidence > _PLAUSIBLE)
    found = [*comparison.search(), (plausible.string, plausible.record), *filter(None, [wanted])]
    pairs = np.unique(np.concatenate([string * size + record for string, record in found]))
    string, record = np.divmod(pairs, size)
    mention = positions_in(mentioned.string * size + mentioned.record, pairs)
    confidence = np.append(confidence, 0)[mention]

    columns = comparison.cosines(string, record)
    cosines = np.column_stack([columns[name] for name in _BLEND])
    weights = np.array(list(_BLEND.values())) * (cosines != ABSENT)
    columns["blend"] = np.average(cosines.clip(0), axis=1, weights=weights)
    kept = ranks(string, columns["blend"] + 0.3 * confidence) < _SHORTLISTED
    kept |= (confidence > _NAMED) | _is_among(string, record, wanted)
    string, record, mention = string[kept], record[kept], mention[kept]
    columns = {name: values[kept] for name, values in columns.items()}
    for name in _MENTION_FEATURES:
        columns[name] = np.append(mentioned.features[name], ABSENT)[mention]
    columns["mention_confidence"] = confidence[kept]
    columns |= _standing(string, columns, [*_BLEND, "name_cosine", "blend"])
    columns |= comparison.details(string, record)
    mention[confidence[kept] <= _NAMED] = -1
    first, last = (np.append(tokens, -1)[mention] for tokens in (mentioned.first, mentioned.last))
    return Scored(string, record, first, last, Features.of(columns))


def finalists(listed: Scored, log_odds: Floats, wanted: Pairs | None = None) -> Scored:
    """The best few by the first pass's `log_odds`, each described beside its best rival."""
    place = ranks(listed.string, log_odds)
    odds = np.exp(log_odds.clip(-30, 30).astype(float))
    share = odds / np.bincount(listed.string, odds)[listed.string]
    kept = (place < 2) | (place < _FINALISTS) & (share > _PLAUSIBLE) | (odds > 0.1)
    kept |= _is_among(listed.string, listed.record, wanted)
    listed, log_odds = listed.take(kept), log_odds[kept]
    own, rival = np.arange(len(log_odds)), _best_rival(listed.string, log_odds)
    rival_log_odds = np.where(rival == own, -10, log_odds[rival])
    standing = {
        "first": log_odds,
        "first_share": share[kept],
        "first_margin": log_odds - rival_log_odds,
        "rival_first": rival_log_odds,
        "rival_apart": listed.are_apart(own, rival),
    }
    features = listed.features
    names = [f"{name}_margin" for name in features.names]
    margins = Features(names, features.values - features.values[rival])
    return replace(listed, features=features.beside(margins).beside(Features.of(standing)))


def list_confidence(final: Scored, log_odds: Floats, is_exclusive: bool) -> Floats:
    """Chances that sum to at most 1 over the records that compete for the same words."""
    chance, sizes = sigmoid(log_odds), np.bincount(final.string)[final.string]
    one = np.repeat(np.arange(len(chance)), sizes)
    other = ranges(final.string.searchsorted(final.string), sizes)
    competes = is_exclusive | ~final.are_apart(one, other)
    total = np.bincount(one, chance[other] * competes, len(chance))
    return (chance / np.maximum(total, 1)).astype(np.float32)


def _standing(string: Indices, columns: Columns, names: list[str]) -> Columns:
    """Each score's lead over the best other candidate's, and over the shortlist's mean."""
    standing, sizes = {}, np.maximum(np.bincount(string)[string], _SHORTLISTED)
    for name in names:
        score, rival = columns[name], _best_rival(string, columns[name])
        mean = np.bincount(string, score)[string] / sizes
        standing[f"{name}_lead"] = score - score[rival] * (rival != np.arange(len(score)))
        standing[f"{name}_above_mean"] = np.where(score == ABSENT, 0, score - mean)
    return standing


def _best_rival(string: Indices, score: Floats) -> Indices:
    """The best other candidate for the same string. A lone candidate gets itself."""
    own, place = np.arange(len(string)), ranks(string, score)
    best, second = np.full((2, string.max(initial=0) + 1), -1)
    best[string[place == 0]], second[string[place == 1]] = own[place == 0], own[place == 1]
    rival = np.where(place == 0, second[string], best[string])
    return np.where(rival < 0, own, rival)


def _is_among(string: Indices, record: Indices, pairs: Pairs | None) -> Rows:
    keys = string[:0] if pairs is None else pairs[0] << 32 | pairs[1]
    return np.isin(string << 32 | record, keys)
