"""The application behind `wildtext products review`."""

import json
import os
import shlex
from collections import defaultdict
from itertools import islice
from subprocess import list2cmdline
from typing import Any, Literal

import numpy as np
import xxhash
from fastapi import FastAPI, HTTPException
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field

from wildtext.common.errors import WildtextError
from wildtext.products.auditing.share import COVERAGE, spot_check, wrong_share
from wildtext.products.catalogue.identity import is_content_id
from wildtext.products.catalogue.labels import label_key
from wildtext.products.review.decisions import Decision, Review
from wildtext.products.review.learning import Reranker, group_suspects
from wildtext.products.review.suspects import Suspect
from wildtext.server.guards import OWN_PAGE
from wildtext.server.pages import render
from wildtext.server.review.actions import action_routes, versioned_state
from wildtext.server.web import guarded_app

# A group is decided at one look, so it must fit on a screen.
_LARGEST_GROUP = 20
_MOST_TO_CHECK, _MOST_OTHERS = 20_000, 2_000

# Each decided product's decisions, by its position.
Entries = dict[int, list[dict[str, Any]]]


class Choice(BaseModel):
    key: int = Field(ge=0)
    decision: Literal["accept", "reject", "change"]
    new_label: str = Field(default="", max_length=2000)


class ProductReview:
    """A product's key on the page is its position in `products`."""

    def __init__(self, products: list[Suspect], review: Review) -> None:
        self._products, self._review, self.log = products, review, review.log
        self._names = [(product.key, product.title) for product in products]
        self._places = {name: place for place, name in enumerate(self._names)}
        seen = [(one.key, one.title, one.category, one.suggestion) for one in products]
        self.source = xxhash.xxh3_64_hexdigest(json.dumps(seen).encode())
        self._suspicion = np.array([product.suspicion for product in products])
        self._reranker = Reranker(products)
        self._sample: list[int] = spot_check(self._suspicion).tolist()
        # Every product that has been sent to a page.
        self._listed: set[int] = set()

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
        """`raised` are the products that the decisions have made likelier misfiled than not."""
        decisions = self._decisions()
        answers = _answers(decisions)
        suspicion = self._reranker.suspicion(answers)
        is_raised = (suspicion > 0.5) & (self._suspicion <= 0.5)
        return {
            "decisions": decisions,
            "suspicion": {place: round(float(suspicion[place]), 4) for place in self._listed},
            "raised": {place: True for place in self._listed if is_raised[place]},
            "share": self._share(answers),
        }

    def listing(self) -> dict[str, Any]:
        """Those that need a look, the most suspect of the rest, and any that have a decision."""
        products, decisions = self._products, self._decisions()
        ranked = np.argsort(-self._reranker.suspicion(_answers(decisions)), kind="stable").tolist()
        to_check = (place for place, one in enumerate(products) if one.needs_a_look)
        others = (at for at in ranked if products[at].title and not products[at].needs_a_look)
        to_decide = (place for place in to_check if place not in decisions)
        listed = sorted(
            {*islice(to_decide, _MOST_TO_CHECK), *islice(others, _MOST_OTHERS), *decisions}
            | {*self._sample}
        )
        self._listed = self._listed | {*listed}
        groups = defaultdict(list)
        for place, first in zip(listed, group_suspects([products[p] for p in listed]), strict=True):
            groups[first].append(str(place))
        return {
            "products": [self._product(place) for place in listed],
            "groups": [
                group[start : start + _LARGEST_GROUP]
                for group in groups.values()
                for start in range(0, len(group), _LARGEST_GROUP)
            ],
            "spot_check": list(map(str, self._sample)),
            "categories": self._review.categories(),
            "total": len(products),
            "judged": int((self._suspicion > 0).sum()),
        }

    def _product(self, place: int) -> dict[str, Any]:
        one = self._products[place]
        rival = "" if one.rival == one.category else one.rival
        shop_id = "" if is_content_id(one.key) else one.key
        derived = {"asks": one.needs_a_look, "is_sure": one.is_sure, "rival": rival}
        return vars(one) | derived | {"key": str(place), "id": shop_id}

    def _share(self, answers: dict[int, bool]) -> dict[str, float] | None:
        """None until the spot check is complete."""
        if not self._sample or not answers.keys() >= {*self._sample}:
            return None
        share = wrong_share(self._suspicion, {place: answers[place] for place in self._sample})
        return share._asdict() | {"coverage": COVERAGE}

    def _decisions(self) -> Entries:
        return {
            place: [self._entry(place, made) for made in own]
            for name, own in self._review.in_force().items()
            if (place := self._places.get(name)) is not None
        }

    def _entry(self, place: int, made: Decision) -> dict[str, Any]:
        """One that does not settle the product is about another of its categories."""
        judged = label_key(self._products[place].category)
        settles = judged in map(label_key, [made.judged_label, made.new_label or made.judged_label])
        return {"judged_label": made.judged_label, "new_label": made.new_label, "settles": settles}


def _answers(decisions: Entries) -> dict[int, bool]:
    """Whether each decided product was misfiled."""
    return {
        place: entry["new_label"] != ""
        for place, entries in decisions.items()
        for entry in entries
        if entry["settles"]
    }


def create_app(products: list[Suspect], name: str, decisions: Review) -> FastAPI:
    app, review = guarded_app(), ProductReview(products, decisions)
    app.include_router(action_routes(review))

    @app.get("/")
    async def page() -> HTMLResponse:
        # Quoted for the shell that the printed command will be pasted into.
        path = (list2cmdline if os.name == "nt" else shlex.join)([str(review.log.path)])
        return render("products.html", name=name, decisions=path, source=review.source)

    @app.get("/page/products", dependencies=OWN_PAGE)
    def listing() -> JSONResponse:
        return JSONResponse(review.listing() | {"state": versioned_state(review)})

    return app
