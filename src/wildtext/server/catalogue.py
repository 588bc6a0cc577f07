"""The application behind `wildtext products review`."""

from dataclasses import asdict
from typing import Literal

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from wildtext.products.review.decisions import Review
from wildtext.products.review.suspects import Audited
from wildtext.server.guards import OWN_PAGE
from wildtext.server.pages import render
from wildtext.server.web import guarded_app


class Choice(BaseModel):
    key: str
    title: str
    # None takes the decision back.
    decision: Literal["accept", "reject", "change"] | None
    new_label: str = Field(default="", max_length=2000)


def create_app(audited: Audited, name: str, review: Review) -> FastAPI:
    app = guarded_app()
    suspects = {(suspect.key, suspect.title): suspect for suspect in audited.suspects}

    @app.get("/")
    async def page() -> HTMLResponse:
        return render("products.html", name=name, decisions=review.log.path)

    @app.get("/page/products", dependencies=OWN_PAGE)
    def products() -> JSONResponse:
        kept = {product: asdict(made[-1]) for product, made in review.in_force().items()}
        listed = [
            asdict(one) | {"asks": one.needs_a_look, "made": kept.get((one.key, one.title))}
            for one in audited.suspects
        ]
        answer = {"products": listed, "categories": audited.categories, "total": audited.products}
        return JSONResponse(answer)

    @app.post("/page/decision", dependencies=OWN_PAGE, status_code=204)
    async def decide(request: Request) -> None:
        choice = Choice.model_validate_json(await request.body())
        if (product := (choice.key, choice.title)) not in suspects:
            raise HTTPException(404, "this page is from another audit; reload it")
        new_label = "" if choice.decision == "reject" else choice.new_label.strip()
        if choice.decision in ("accept", "change") and not new_label:
            raise HTTPException(422, "the decision needs a category")
        if choice.decision is None:
            subjects = [made.subject for made in review.in_force().get(product, [])]
            await run_in_threadpool(review.log.clear, subjects)
        else:
            made = review.decision(product, choice.decision, new_label)
            await run_in_threadpool(review.log.decide, [made])

    return app
