"""The page for reviewing affiliations, and the routes behind it, which are no public API."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field, TypeAdapter
from starlette.concurrency import run_in_threadpool

from wildtext.common.tables.limits import MAX_COLUMNS
from wildtext.matcher.matcher import HIGH_PRECISION
from wildtext.matcher.results import Match, Result, Status
from wildtext.matcher.tables.columns import ADDED_COLUMNS, result_cells
from wildtext.matcher.text.inputs import correction_key
from wildtext.server import limits
from wildtext.server.decisions import Decision, Decisions
from wildtext.server.files import read_upload, table_download
from wildtext.server.guards import OWN_PAGE
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.service import Served, Service, description, display_name, place_of

router = APIRouter(include_in_schema=False)
_TEXTS = TypeAdapter(Items[str])


async def _decisions(request: Request) -> Decisions:
    return request.app.state.decisions


Kept = Annotated[Decisions, Depends(_decisions)]


class Answer(BaseModel):
    status: Status
    matches: Items[Match]
    candidates: Items[Match]
    decided: bool = False

    def cells(self) -> list[Any]:
        result = Result("", self.status, tuple(self.matches), tuple(self.candidates))
        cells = dict(zip(ADDED_COLUMNS, result_cells(result), strict=True))
        # A confidence of 1 marks the row as a person's when the table comes back as corrections.
        return list((cells | {"confidence": 1.0} if self.decided else cells).values())


class Reviewed(BaseModel):
    columns: Items[str] = Field(max_length=MAX_COLUMNS)
    rows: Items[tuple[Items[str], Answer]] = Field(max_length=limits.MAX_PAGE_ROWS)


@router.get("/")
async def page() -> HTMLResponse:
    return render("review.html", sure=HIGH_PRECISION, limits=limits)


@router.post("/page/table", dependencies=OWN_PAGE)
async def read_table(request: Request, name: str = "the pasted text") -> JSONResponse:
    return await run_in_threadpool(read_upload, await request.body(), name)


@router.post("/page/items", dependencies=OWN_PAGE)
async def items(request: Request, service: Served, decisions: Kept) -> JSONResponse:
    """For each string, the matcher's own answer and what a person has decided."""
    texts = _TEXTS.validate_json(await request.body())
    results = await service.match(texts, request, corrected=False)

    def answer() -> JSONResponse:
        decided = decisions.current()
        return JSONResponse([_item(service, result, decided) for result in results])

    return await run_in_threadpool(answer)


@router.get("/page/option", dependencies=OWN_PAGE)
async def option(service: Served, id: str) -> JSONResponse:
    return JSONResponse(_option(service, id))


@router.post("/page/decision", dependencies=OWN_PAGE, status_code=204)
async def decide(request: Request, service: Served, decisions: Kept) -> None:
    decision = Decision.model_validate_json(await request.body())
    if decision.ids:
        limits.check_batch(len(decision.ids))
        decision.ids = [service.record(id)["id"] for id in decision.ids]
    await run_in_threadpool(decisions.add, decision)


@router.post("/page/result", dependencies=OWN_PAGE)
async def result_file(request: Request, format: Literal["csv", "xlsx"] = "csv") -> Response:
    reviewed = await run_in_threadpool(Reviewed.model_validate_json, await request.body())
    rows = ([*cells, *answer.cells()] for cells, answer in reviewed.rows)
    return await run_in_threadpool(table_download, format, reviewed.columns, ADDED_COLUMNS, rows)


@router.post("/page/corrections", dependencies=OWN_PAGE)
def corrections_file(service: Served, decisions: Kept) -> Response:
    """Every decision so far, but for those whose institution has left the registry."""
    rows = (
        [decision.text, "|".join(decision.ids or ["none"])]
        for decision in decisions.current().values()
        if all(map(service.find, decision.ids or ()))
    )
    return table_download("csv", ["text", "ids"], (), rows)


def _item(service: Service, result: Result, decided: dict[str, Decision]) -> dict[str, Any]:
    key = correction_key(result.text)
    options = {
        match.id: match.to_dict() | {"place": description(service.record(match.id))}
        for match in result.matches + result.candidates
    }
    matched = [match.id for match in result.matches]
    chosen, changed = None, False
    if decision := decided.get(key):
        ids = decision.ids or []
        if all(map(service.find, ids)):
            chosen = ids
            options |= {id: _option(service, id) for id in ids if id not in options}
        # Worth a second look: the registry has lost the choice, or the matcher has a new answer.
        seen = {*ids, *(matched if decision.matched is None else decision.matched)}
        changed = chosen is None or not seen.issuperset(matched)
    return {
        "key": key,
        "status": result.status,
        "matched": matched,
        "options": list(options.values()),
        "decision": chosen,
        "changed": changed,
    }


def _option(service: Service, id: str) -> dict[str, Any]:
    """An institution that the matcher did not offer."""
    record = service.record(id)
    return {
        "id": record["id"],
        "name": display_name(record),
        "country": place_of(record).get("country_code") or "",
        "confidence": None,
        "evidence": "",
        "place": description(record),
    }
