"""The review page, and the routes that let it use the project's one reader and writer.

These routes belong to the page and are not part of the public API.
"""

import codecs
import io
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field, TypeAdapter
from starlette.concurrency import run_in_threadpool

from wildtext.common.errors import WildtextError
from wildtext.common.tables import open_table, table_writer
from wildtext.common.tables.limits import MAX_COLUMNS
from wildtext.matcher.matcher import HIGH_PRECISION
from wildtext.matcher.results import Match, Result, Status
from wildtext.matcher.tables.columns import ADDED_COLUMNS, affiliation_column, result_cells
from wildtext.server import limits
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.service import Served, description


async def _from_our_page(sec_fetch_site: Annotated[str, Header()] = "same-origin") -> None:
    if sec_fetch_site != "same-origin":
        raise HTTPException(403, "this route serves the review page only")


router = APIRouter(include_in_schema=False)
_OWN = [Depends(_from_our_page)]
_IDS: TypeAdapter[list[str]] = TypeAdapter(Annotated[list[str], Field(max_length=5000)])
_CORRECTIONS = TypeAdapter(Items[tuple[str, Items[str]]])
_TOO_LARGE = (
    f"the page takes up to {limits.MAX_PAGE_ROWS:,} rows and "
    f"{limits.MAX_PAGE_CHARACTERS:,} characters; use `wildtext match` for more"
)


class Answer(BaseModel):
    status: Status
    matches: Items[Match]
    candidates: Items[Match]

    def result(self) -> Result:
        return Result("", self.status, tuple(self.matches), tuple(self.candidates))


class Reviewed(BaseModel):
    columns: Items[str] = Field(max_length=MAX_COLUMNS)
    rows: Items[tuple[Items[str], Answer]] = Field(max_length=limits.MAX_PAGE_ROWS)


@router.get("/")
async def page() -> HTMLResponse:
    return render("review.html", sure=HIGH_PRECISION, limits=limits)


@router.post("/page/table", dependencies=_OWN)
async def read_table(request: Request, name: str = "the pasted text") -> JSONResponse:
    file = io.BytesIO(await request.body())
    file.name = name
    return await run_in_threadpool(_read, file)


@router.post("/page/places", dependencies=_OWN)
async def places(request: Request, service: Served) -> JSONResponse:
    """Where each institution is, since namesakes often share a country."""
    ids = _IDS.validate_json(await request.body())
    found = await run_in_threadpool(lambda: {id: description(service.record(id)) for id in ids})
    return JSONResponse(found)


@router.post("/page/result", dependencies=_OWN)
async def result_file(request: Request, format: Literal["csv", "xlsx"] = "csv") -> Response:
    reviewed = await run_in_threadpool(Reviewed.model_validate_json, await request.body())
    rows = ([*cells, *result_cells(answer.result())] for cells, answer in reviewed.rows)
    return await run_in_threadpool(_file, format, reviewed.columns, ADDED_COLUMNS, rows)


@router.post("/page/corrections", dependencies=_OWN)
async def corrections_file(request: Request) -> Response:
    corrections = await run_in_threadpool(_CORRECTIONS.validate_json, await request.body())
    rows = ([text, "|".join(ids)] for text, ids in corrections)
    return await run_in_threadpool(_file, "csv", ["text", "ids"], (), rows)


def _read(file: io.BytesIO) -> JSONResponse:
    # Where the column is not obvious, the page asks.
    wanted = replace(affiliation_column(None), required=False)
    rows, size = [], 0
    with open_table(file, wanted) as table:
        for row in table:
            rows.append(row)
            size += sum(map(len, row)) + 3 * len(row)
            if len(rows) > limits.MAX_PAGE_ROWS or size > limits.MAX_PAGE_CHARACTERS:
                raise HTTPException(413, _TOO_LARGE)
    if not rows:
        raise WildtextError(f"{table.name} has no rows")
    answer = {"columns": table.columns, "column": table.position.get("text"), "rows": rows}
    return JSONResponse(answer)


def _file(
    format: str, columns: Sequence[str], added: Sequence[str], rows: Iterable[list[Any]]
) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"table.{format}"
        with table_writer(path, columns, added=added) as write:
            write(rows)
        # Without the mark, Excel opens a CSV file in the system's old code page.
        mark = codecs.BOM_UTF8 if format == "csv" else b""
        return Response(mark + path.read_bytes(), media_type="application/octet-stream")
