"""What a string says by identifier or e-mail address, which the trees never see."""

from dataclasses import replace

from wildtext.matcher.index.directory import Directory
from wildtext.matcher.results import Match
from wildtext.matcher.text.identifiers import find_domains, find_identifiers

Shown = list[tuple[int, Match]]  # records with their matches, surest first

# Set by judgement, since the labelled strings hold neither.
_BY_IDENTIFIER = 0.99
_BY_DOMAIN_ALONE, _BY_DOMAIN_BESIDE_A_NAME = 0.8, 0.2  # people keep old addresses
_DOMAIN_ODDS = 20


def with_identified(text: str, shown: Shown, directory: Directory) -> Shown:
    for identifier in find_identifiers(text):
        if (record := directory.owner([identifier.key])) is not None:
            shown = _raised(
                shown, record, directory.match(record, _BY_IDENTIFIER, identifier.written)
            )
    for domains in find_domains(text):
        if (record := directory.owner([domain.key for domain in domains])) is not None:
            match = directory.match(record, _by_domain(shown, record), domains[0].written)
            shown = _raised(shown, record, match)
    return shown


def _by_domain(shown: Shown, record: int) -> float:
    is_named = bool(shown) and shown[0][1].confidence >= 0.5
    chance = next((match.confidence for each, match in shown if each == record), 0.0)
    supported = chance * _DOMAIN_ODDS / (1 + chance * (_DOMAIN_ODDS - 1))
    return round(max(supported, _BY_DOMAIN_BESIDE_A_NAME if is_named else _BY_DOMAIN_ALONE), 4)


def _raised(shown: Shown, record: int, match: Match) -> Shown:
    """Raise the record's confidence to the match's, and cap its rivals for the same mention."""
    own = dict(shown).get(record)
    if own and own.confidence > match.confidence:
        return shown
    left = round(1 - match.confidence, 4)
    others = [
        (each, replace(other, confidence=min(other.confidence, left)))
        if own and other.evidence == own.evidence
        else (each, other)
        for each, other in shown
        if each != record
    ]
    if own and own.confidence >= 0.5:
        match = replace(own, confidence=match.confidence)
    return sorted([(record, match), *others], key=lambda pair: -pair[1].confidence)
