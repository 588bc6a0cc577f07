"""HTML pages, with every value escaped and nothing loaded from outside."""

from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

_TEMPLATES = Environment(loader=PackageLoader("wildtext.server"), autoescape=True)
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'"


def render(template: str, /, *, framed: bool = False, **values: Any) -> HTMLResponse:
    """Only a `framed` page may be shown inside another site's."""
    headers = {
        "Content-Security-Policy": _POLICY if framed else f"{_POLICY}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), headers=headers)
