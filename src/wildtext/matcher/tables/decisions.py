"""The review page's log of decisions about affiliations, and which of them hold for a registry."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

import xxhash

from wildtext.common.decisions import DecisionLog
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.text.inputs import correction_key
from wildtext.registry.ids import OPENALEX_PREFIX, ROR_PREFIX

logger = logging.getLogger(__name__)

# Such an id means the same institution in any model, unlike one from a user's own list.
_GLOBAL_IDS = (ROR_PREFIX, OPENALEX_PREFIX)


@dataclass(frozen=True)
class AffiliationDecision:
    """A row of the log. A cell that lists several ids or names has one a line."""

    text: str
    # Empty for "no institution".
    chosen_ids: str
    chosen_names: str
    # The answer that the person saw.
    shown_ids: str
    shown_names: str
    registry: str
    # What `serve --corrections` said of the string at the time, if anything.
    served_ids: str

    @property
    def subject(self) -> tuple[str, str]:
        return self.registry, correction_key(self.text)

    def holds(self, matcher: Matcher, registry: str) -> bool:
        """In another registry a decision holds only if its ids still mean the same records.

        For "no institution", those are the ids that the person turned down.
        """
        if self.registry == registry:
            return all(record_name(matcher, id) for id in self.chosen_ids.splitlines())
        ids = (self.chosen_ids or self.shown_ids).splitlines()
        names_then = (self.chosen_names if self.chosen_ids else self.shown_names).splitlines()
        return bool(ids) and all(
            (name := record_name(matcher, id)) and (id.startswith(_GLOBAL_IDS) or name == then)
            for id, then in zip(ids, names_then + [""] * len(ids), strict=False)
        )


def logged_corrections(path: Path, matcher: Matcher) -> dict[str, list[str]]:
    """The ids chosen for each string, from the latest decision on it that holds."""
    registry = registry_name(matcher)
    holding: dict[str, AffiliationDecision] = {}
    lapsed: dict[str, AffiliationDecision] = {}
    for made in DecisionLog(path, AffiliationDecision).current().values():
        (holding if made.holds(matcher, registry) else lapsed)[correction_key(made.text)] = made
    if left_out := [made.text[:80] for key, made in lapsed.items() if key not in holding]:
        logger.warning(
            "%s: left out %d decision(s) that do not hold in this registry, such as the one on %r",
            *(path, len(left_out), left_out[0]),
        )
    return {made.text: made.chosen_ids.splitlines() for made in holding.values()}


def registry_name(matcher: Matcher) -> str:
    """Such as "ror.org", for any of ROR's releases. A user's list is named by its content."""
    ids, names = (matcher.registry[column].to_pylist() for column in ("id", "name"))
    parts = sorted({id.split("/")[2] for id in ids if id.startswith(_GLOBAL_IDS)})
    records = zip(ids, names, strict=True)
    if own := sorted((id, name) for id, name in records if not id.startswith(_GLOBAL_IDS)):
        parts.append(f"list {xxhash.xxh3_64_hexdigest(json.dumps(own).encode())}")
    return " + ".join(parts)


def record_name(matcher: Matcher, id: str) -> str:
    """On one line; empty if the registry lacks the id."""
    try:
        return " ".join(matcher.records([id])["name"][0].as_py().split())
    except KeyError:
        return ""
