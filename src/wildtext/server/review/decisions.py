"""The affiliation page's decisions, as the shared routes need them."""

from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import xxhash
from pydantic import BaseModel, Field

from wildtext.common.decisions import DecisionLog
from wildtext.matcher.tables.decisions import AffiliationDecision, record_name
from wildtext.matcher.text.inputs import correction_key
from wildtext.server import limits
from wildtext.server.limits import Items
from wildtext.server.review.migration import log_path, read_old_database
from wildtext.server.service import Service

NO_INSTITUTION = "none"


class Choice(BaseModel):
    text: str
    ids: Items[str] = Field(max_length=limits.MAX_BATCH)
    shown: Items[str] = Field(max_length=limits.MAX_BATCH)


class Correction(NamedTuple):
    text: str
    ids: list[str]
    # None for a line of `--corrections`.
    decision: AffiliationDecision | None = None


class AffiliationReview:
    """The page's decisions, laid over the corrections that the server was started with."""

    def __init__(self, service: Service, path: Path) -> None:
        self._service = service
        self._served = {page_key(c[0]): Correction(*c) for c in service.corrections.values()}
        self.source = service.registry_name
        self._keys = cache(self._keys_here)
        self._institution = cache(service.summary)
        self.log = DecisionLog(log_path(path), AffiliationDecision)
        self.log.migrate(
            lambda old: [self._entry(*decided) for decided in read_old_database(old)], path
        )
        self.log.current()  # so that a damaged log is reported at the start

    def decision(self, choice: dict[str, Any]) -> AffiliationDecision:
        chosen = Choice.model_validate(choice)
        ids = [self._service.record(id)["id"] for id in chosen.ids]
        served = self._served.get(page_key(chosen.text))
        return self._entry(chosen.text, ids, chosen.shown, served and served.ids)

    def keys(self, decision: AffiliationDecision) -> list[str]:
        return self._keys(decision)

    def corrections(self) -> dict[str, Correction]:
        """What holds for each string, by its key."""
        holding = {key: made for made in self.log.current().values() for key in self.keys(made)}
        corrections = dict(self._served)
        for key, made in holding.items():
            if not self._is_overruled(key, made):
                corrections[key] = Correction(made.text, made.chosen_ids.splitlines(), made)
        return corrections

    def state(self) -> dict[str, Any]:
        """`lapsed` names what was chosen in the decisions that no longer hold."""
        decisions = {
            key: {
                "chosen": list(map(self._institution, ids)),
                "shown": made and made.shown_ids.splitlines(),
            }
            for key, (_, ids, made) in self.corrections().items()
        }
        lapsed = {
            page_key(made.text): (made.chosen_names.strip() or made.chosen_ids).splitlines()
            for made in self.log.current().values()
            if not self.keys(made)
        }
        return {"decisions": decisions, "lapsed": lapsed}

    def _keys_here(self, made: AffiliationDecision) -> list[str]:
        return [page_key(made.text)] if made.holds(self._service.matcher, self.source) else []

    def _is_overruled(self, key: str, made: AffiliationDecision) -> bool:
        """A line of `--corrections` that was edited after the decision is the later word."""
        if key not in self._served:
            return False
        ids = self._served[key].ids
        return made.served_ids.splitlines() != (ids or [NO_INSTITUTION]) and (
            made.chosen_ids.splitlines() != ids
        )

    def _entry(
        self, text: str, ids: list[str], shown: list[str], served: list[str] | None
    ) -> AffiliationDecision:
        name = partial(record_name, self._service.matcher)
        return AffiliationDecision(
            text=text,
            chosen_ids="\n".join(ids),
            chosen_names="\n".join(map(name, ids)),
            shown_ids="\n".join(shown),
            shown_names="\n".join(map(name, shown)),
            registry=self.source,
            served_ids="" if served is None else "\n".join(served or [NO_INSTITUTION]),
        )


def page_key(text: str) -> str:
    """Short, and the same for all the strings that one correction covers."""
    return xxhash.xxh3_64_hexdigest(correction_key(text).encode(errors="replace"))
