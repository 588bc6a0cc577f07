"""The W3C Reconciliation Service API 0.2, which OpenRefine speaks."""

from typing import Annotated, Any
from urllib.parse import parse_qs, quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel, Field, TypeAdapter
from starlette.concurrency import run_in_threadpool

from wildtext.common.version import __version__
from wildtext.matcher.matcher import HIGH_PRECISION, MAX_CHARACTERS
from wildtext.matcher.results import Result
from wildtext.registry.schema import Record
from wildtext.server import limits
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.service import Served, Service, surest_first

router = APIRouter(prefix="/reconcile")

TYPE = {"id": "organization", "name": "Organization"}
PROPERTIES = ({"id": "city", "name": "City"}, {"id": "country", "name": "Country"})
_SUGGESTIONS = 10


class Entity(BaseModel):
    id: str
    name: str | None = None


_Value = str | int | float | bool | Entity | None


class Property(BaseModel):
    pid: str
    v: _Value | Annotated[Items[_Value], Field(max_length=100)]


class ReconciliationQuery(BaseModel):
    """Types are accepted and ignored, as every entity has the same one."""

    query: str | int | float | None = None
    limit: int = Field(default=10, ge=1)
    properties: Items[Property] = Field(default=[], max_length=100)

    def text(self) -> str:
        """The query followed by its property values, which then read as an address does."""
        values = [v for p in self.properties for v in (p.v if isinstance(p.v, list) else [p.v])]
        parts = [self.query, *(v.name if isinstance(v, Entity) else v for v in values)]
        return ", ".join(str(part) for part in parts if part)


_BATCH = TypeAdapter(dict[str, Any])


@router.get("")
async def manifest_or_batch(
    request: Request,
    service: Served,
    queries: Annotated[str | None, Query(description="A query batch, as JSON.")] = None,
) -> JSONResponse:
    """The service manifest, or with `queries` the answers to a batch."""
    if queries is None:
        return JSONResponse(_manifest(request, service))
    return await _answer(service, queries, request)


@router.post("")
async def batch(request: Request, service: Served) -> JSONResponse:
    """Answer the query batch in the URL-encoded form field `queries`."""
    try:
        body = (await request.body()).decode()
        form = await run_in_threadpool(lambda: parse_qs(body, max_num_fields=100))
    except ValueError as error:
        raise HTTPException(400, "the body is not a URL-encoded form in UTF-8") from error
    queries = form.get("queries") or request.query_params.getlist("queries")
    if not queries:
        raise HTTPException(400, "send the batch as JSON in a URL-encoded form field 'queries'")
    return await _answer(service, queries[0], request)


@router.get("/suggest/entity")
async def suggest_entity(
    service: Served,
    prefix: Annotated[str, Query(max_length=MAX_CHARACTERS)] = "",
    cursor: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> JSONResponse:
    """Institutions for an id, a name that is being typed, or a whole affiliation."""
    if record := service.find(prefix):
        ids = [record["id"]]
    else:
        found = await service.queue.run(service.matcher.suggest, prefix, cursor + _SUGGESTIONS)
        # OpenRefine opens its search box with the cell's whole text.
        found = found or surest_first((await service.match([prefix]))[0])
        ids = [match.id for match in found]
    return JSONResponse(
        {"result": [service.summary(id) | {"notable": [TYPE]} for id in ids[cursor:]]}
    )


@router.get("/suggest/property")
async def suggest_property(prefix: str = "") -> JSONResponse:
    """The columns that help to tell namesakes apart."""
    return JSONResponse({"result": [p for p in PROPERTIES if p["id"].startswith(prefix.lower())]})


@router.get("/preview")
async def preview(service: Served, id: str) -> HTMLResponse:
    """A small card that describes one institution."""
    return render("preview.html", framed=True, record=service.record(id), **service.summary(id))


@router.get("/view")
async def view(service: Served, id: str) -> Response:
    """Go to the institution's page in its registry, or to its card if it has none."""
    page = service.record(id)["id"]
    is_link = page.startswith(("https://", "http://"))
    return RedirectResponse(page) if is_link else await preview(service, id)


def _manifest(request: Request, service: Service) -> dict[str, Any]:
    here = f"{request.base_url}reconcile"
    return {
        "versions": ["0.2"],
        "name": "wildtext institutions",
        "serviceVersion": __version__,
        "identifierSpace": _identifier_space(service.registry_name),
        "schemaSpace": "https://schema.org/Organization",
        "documentation": f"{request.base_url}docs",
        "defaultTypes": [TYPE],
        "batchSize": limits.MAX_BATCH,
        "view": {"url": here + "/view?id={{id}}"},
        "preview": {"url": here + "/preview?id={{id}}", "width": 400, "height": 140},
        "suggest": {
            kind: {"service_url": here, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "property")
        },
    }


def _identifier_space(registry: str) -> str:
    """Clients compare this to tell whether two services' ids are of one kind."""
    if registry == "ror.org":
        # As ROR's own service declares it (ror-reconciler, app.rb).
        return "http://ror.org/organization"
    return f"urn:wildtext:{quote(registry)}"


async def _answer(service: Service, queries: str, request: Request) -> JSONResponse:
    asked = await run_in_threadpool(_parse, queries)
    results = await service.match([query.text() for query in asked.values()], request)
    answers = (
        (key, {"result": _candidates(service, query, result)[: query.limit]})
        for (key, query), result in zip(asked.items(), results, strict=True)
    )
    return await run_in_threadpool(lambda: JSONResponse(dict(answers)))


def _parse(queries: str) -> dict[str, ReconciliationQuery]:
    batch = _BATCH.validate_json(queries)
    limits.check_batch(len(batch))
    return {key: ReconciliationQuery.model_validate(query) for key, query in batch.items()}


def _candidates(service: Service, query: ReconciliationQuery, result: Result) -> list[Record]:
    if record := service.find(str(query.query or "")):
        return [_candidate(service.summary(record["id"]), 1.0, True)]
    # A cell takes one entity, so a string that names two is left for the user to decide.
    sure = [m for m in result.matches if m.confidence >= HIGH_PRECISION]
    return [
        _candidate(service.summary(match.id), match.confidence, sure == [match])
        for match in surest_first(result)
    ]


def _candidate(entity: Record, confidence: float, match: bool) -> Record:
    return entity | {"type": [TYPE], "score": round(100 * confidence, 1), "match": match}
