"""The routes through which both pages decide, clear and undo, and follow other tabs' decisions."""

import threading
from collections import deque
from typing import Any, Generic, Literal, Protocol, TypeVar

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from wildtext.common.decisions import Decision, DecisionLog
from wildtext.server.guards import OWN_PAGE
from wildtext.server.limits import Items

D = TypeVar("D", bound=Decision)

_ACTIONS_REMEMBERED = 1000


class Review(Protocol, Generic[D]):
    """What one kind of page decides about. A key is the page's short name for a subject."""

    log: DecisionLog[D]
    # Names the registry or audit, so that a tab left open from another one can be refused.
    source: str

    def decision(self, choice: dict[str, Any]) -> D:
        """The log's entry for what the page sent."""

    def keys(self, decision: D) -> list[str]:
        """The subjects that it settles here; none if it is another registry's or shop's."""

    def state(self) -> dict[str, Any]:
        """`decisions` by key, and whatever else the page shows that depends on them."""


class Action(BaseModel):
    id: str = Field(max_length=100)
    source: str
    kind: Literal["decide", "clear", "undo"]
    choices: Items[dict[str, Any]] = []
    # The subjects to clear; for an undo, all that are on the page.
    keys: Items[str] = []


def action_routes(review: Review[Any]) -> APIRouter:
    router = APIRouter(prefix="/page", dependencies=OWN_PAGE, include_in_schema=False)
    # A page sends an action again if it got no answer, and it must not count twice.
    done: deque[str] = deque(maxlen=_ACTIONS_REMEMBERED)
    lock = threading.Lock()

    @router.get("/decisions")
    def decisions(source: str, version: str = "") -> JSONResponse:
        """The state, or null if the log is still at `version`."""
        _check_source(review, source)
        return JSONResponse(None if version == review.log.version else versioned_state(review))

    @router.post("/action")
    async def act(request: Request) -> JSONResponse:
        return await run_in_threadpool(answer, await request.body())

    def answer(body: bytes) -> JSONResponse:
        action = Action.model_validate_json(body)
        _check_source(review, action.source)
        undone = []
        with lock:
            if action.id not in done:
                undone = _perform(review, action)
                done.append(action.id)
        return JSONResponse(versioned_state(review) | {"undone": undone})

    return router


def _perform(review: Review[D], action: Action) -> list[str]:
    """Returns the keys of what was undone."""
    log, keys = review.log, set(action.keys)

    def is_meant(made: D) -> bool:
        return not keys.isdisjoint(review.keys(made))

    if action.kind == "undo":
        return [key for made in log.undo(is_meant) for key in review.keys(made)]
    if action.kind == "clear":
        log.clear([made.subject for made in log.current().values() if is_meant(made)])
    else:
        log.decide([review.decision(choice) for choice in action.choices])
    return []


def versioned_state(review: Review[D]) -> dict[str, Any]:
    # The version is read first, so that a write in between makes the page ask again.
    return {"version": review.log.version} | review.state()


def _check_source(review: Review[D], source: str) -> None:
    if source != review.source:
        raise HTTPException(409, "The server was restarted with other data. Reload this page.")
