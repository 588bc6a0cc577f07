"""The application behind `wildtext products review`."""

import json
import shlex
from collections import defaultdict
from dataclasses import asdict
from typing import Any, Literal

import xxhash
from fastapi import FastAPI, HTTPException
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field

from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.labels import label_key
from wildtext.products.review.decisions import Decision, Review
from wildtext.products.review.suspects import Audited
from wildtext.server.guards import OWN_PAGE
from wildtext.server.pages import render
from wildtext.server.review.actions import action_routes
from wildtext.server.web import guarded_app

# A group is decided at one look, so it must fit on a screen.
_LARGEST_GROUP = 20


class Choice(BaseModel):
    key: int = Field(ge=0)
    decision: Literal["accept", "reject", "change"]
    new_label: str = Field(default="", max_length=2000)


class ProductReview:
    """A product's key on the page is its position in the audit."""

    def __init__(self, audited: Audited, review: Review) -> None:
        self._audited, self._review, self.log = audited, review, review.log
        self._products = audited.suspects
        self._names = [(product.key, product.title) for product in self._products]
        self._places = {name: place for place, name in enumerate(self._names)}
        seen = [(one.key, one.title, one.category, one.suggestion) for one in self._products]
        self.source = xxhash.xxh3_64_hexdigest(json.dumps(seen).encode())

    def decision(self, choice: dict[str, Any]) -> Decision:
        chosen = Choice.model_validate(choice)
        try:
            return self._review.decision(self._names[chosen.key], chosen.decision, chosen.new_label)
        except (IndexError, WildtextError) as error:
            raise HTTPException(422, str(error)) from error

    def keys(self, decision: Decision) -> list[str]:
        names = self._review.products_of(decision)
        return [str(self._places[name]) for name in names if name in self._places]

    def state(self) -> dict[str, Any]:
        decisions = {}
        for name, own in self._review.in_force().items():
            if (place := self._places.get(name)) is not None:
                decisions[place] = [self._entry(place, made) for made in own]
        return {"decisions": decisions}

    def listing(self) -> dict[str, Any]:
        groups = defaultdict(list)
        for place, one in enumerate(self._products):
            groups[(one.category, one.suggestion) if one.needs_a_look else place].append(str(place))
        return {
            "products": [
                asdict(one) | {"key": str(place), "id": one.key, "asks": one.needs_a_look}
                for place, one in enumerate(self._products)
            ],
            "groups": [
                group[start : start + _LARGEST_GROUP]
                for group in groups.values()
                for start in range(0, len(group), _LARGEST_GROUP)
            ],
            "spot_check": [],
            "categories": self._review.categories(),
            "total": self._audited.products,
        }

    def _entry(self, place: int, made: Decision) -> dict[str, Any]:
        """One that does not settle the product is about another of its categories."""
        judged = label_key(self._products[place].category)
        settles = judged in map(label_key, [made.judged_label, made.new_label or made.judged_label])
        return {"judged_label": made.judged_label, "new_label": made.new_label, "settles": settles}


def create_app(audited: Audited, name: str, decisions: Review) -> FastAPI:
    app, review = guarded_app(), ProductReview(audited, decisions)
    app.include_router(action_routes(review))

    @app.get("/")
    async def page() -> HTMLResponse:
        path = shlex.quote(str(review.log.path))
        return render("products.html", name=name, decisions=path, source=review.source)

    @app.get("/page/products", dependencies=OWN_PAGE)
    def products() -> JSONResponse:
        return JSONResponse(review.listing())

    return app
