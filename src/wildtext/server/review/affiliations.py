"""The page for reviewing affiliations."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool

from wildtext.server import limits
from wildtext.server.guards import OWN_PAGE
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.review.actions import action_routes
from wildtext.server.review.decisions import AffiliationReview
from wildtext.server.review.downloads import corrections_file, result_file
from wildtext.server.review.strings import Listed, answer, listed_strings
from wildtext.server.review.uploads import open_upload
from wildtext.server.service import Service

_LISTED = TypeAdapter(Items[Listed])


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]


def review_routes(service: Service, review: AffiliationReview) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.include_router(action_routes(review))

    def corrections() -> dict[str, list[str]]:
        return {text: ids for text, ids, _ in review.corrections().values()}

    @router.get("/")
    async def page() -> HTMLResponse:
        return render("affiliations.html", source=review.source, limits=limits)

    @router.post("/page/strings", dependencies=OWN_PAGE)
    def strings(body: Body) -> JSONResponse:
        """Where a table's column is not obvious, `column` is null and the page asks for it."""
        with open_upload(body) as upload:
            listed, count = listed_strings(upload, service.matcher)
        table = None if upload.is_papers_table else upload.table
        return JSONResponse(
            {
                "strings": [one.model_dump() for one in listed],
                "unit": "row" if table else "paper",
                "count": count,
                "columns": table.columns if table else [],
                "column": table and table.position.get("text"),
                "notes": upload.notes,
            }
        )

    @router.post("/page/answers", dependencies=OWN_PAGE)
    async def answers(request: Request, body: Body) -> JSONResponse:
        listed = _LISTED.validate_json(body)
        results = await service.match([one.text for one in listed], request, corrected=False)
        pairs = zip(listed, results, strict=True)
        return await run_in_threadpool(lambda: JSONResponse([answer(service, *p) for p in pairs]))

    @router.post("/page/result", dependencies=OWN_PAGE)
    def result(body: Body, format: Literal["csv", "xlsx"] = "csv") -> Response:
        with open_upload(body) as upload:
            return result_file(upload, service.matcher, corrections(), format)

    @router.post("/page/corrections", dependencies=OWN_PAGE)
    def all_corrections() -> Response:
        return corrections_file(corrections())

    return router
