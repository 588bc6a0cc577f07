"""The application behind `wildtext products review`."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from wildtext.common.errors import WildtextError
from wildtext.products.review.decisions import Decision, keep_decision, kept_decisions
from wildtext.products.review.suspects import Audited, Suspect
from wildtext.server.guards import OWN_PAGE
from wildtext.server.pages import render
from wildtext.server.web import guarded_app


class Choice(BaseModel):
    key: str
    title: str
    # None takes the decision back.
    decision: Literal["accept", "reject", "change"] | None
    new_label: str = Field(default="", max_length=2000)


def create_app(audited: Audited, name: str, decisions: Path) -> FastAPI:
    app = guarded_app()
    suspects = {(suspect.key, suspect.title): suspect for suspect in audited.suspects}

    @app.get("/")
    async def page() -> HTMLResponse:
        return render("products.html", name=name, decisions=decisions)

    @app.get("/page/products", dependencies=OWN_PAGE)
    def products() -> JSONResponse:
        kept = {made.subject: asdict(made) for made in kept_decisions(decisions)}
        listed = [
            asdict(one) | {"asks": one.needs_a_look, "made": kept.get(_decision(one).subject)}
            for one in audited.suspects
        ]
        answer = {"products": listed, "categories": audited.categories, "total": audited.products}
        return JSONResponse(answer)

    @app.post("/page/decision", dependencies=OWN_PAGE, status_code=204)
    async def decide(request: Request) -> None:
        choice = Choice.model_validate_json(await request.body())
        if (suspect := suspects.get((choice.key, choice.title))) is None:
            raise HTTPException(404, "this page is from another audit; reload it")
        new_label = "" if choice.decision == "reject" else choice.new_label.strip()
        if choice.decision in ("accept", "change") and not new_label:
            raise HTTPException(422, "the decision needs a category")
        made = _decision(suspect, choice.decision or "", new_label)
        try:
            await run_in_threadpool(keep_decision, decisions, made, choice.decision is None)
        except OSError as error:
            raise WildtextError(f"Cannot write {decisions}: {error.strerror}.") from error

    return app


def _decision(suspect: Suspect, word: str = "", new_label: str = "") -> Decision:
    return Decision(
        suspect.key, suspect.title, suspect.category, word, new_label, suspect.read_with
    )
