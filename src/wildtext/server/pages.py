"""HTML pages, with every value escaped and nothing loaded from outside."""

from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

_TEMPLATES = Environment(loader=PackageLoader("wildtext.server"), autoescape=True)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}


def render(template: str, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), headers=_HEADERS)
