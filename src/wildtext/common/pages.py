"""Self-contained HTML pages in one style. Every value is escaped, so users' text stays text."""

import base64
import io
from typing import TYPE_CHECKING, Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


def render(package: str, template: str, **values: Any) -> str:
    """Fill a template from `package`'s templates folder, which may extend "page.html"."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("wildtext.common")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(table=_table, image=_image)
    return environment.get_template(template).render(**values)


def _table(frame: "DataFrame", digits: int = 3) -> Markup:
    numbers = set(frame.select_dtypes("number").columns)
    kinds = ["number" if column in numbers else "text" for column in frame.columns]

    def row(tag: str, cells: list[str]) -> Markup:
        cell = Markup('<{0} class="{1}">{2}</{0}>')
        return Markup("<tr>{}</tr>\n").format(
            Markup().join(cell.format(tag, *pair) for pair in zip(kinds, cells, strict=True))
        )

    head = row("th", [str(column) for column in frame.columns])
    body = Markup().join(
        row("td", [_cell(value, digits) for value in values])
        for values in frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    )
    return Markup(
        '<div class="scroll"><table><thead>{}</thead><tbody>{}</tbody></table></div>'
    ).format(head, body)


def _cell(value: Any, digits: int) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:,.{digits}f}"
    return f"{value:,}" if type(value) is int else str(value)


def _image(figure: "Figure", description: str) -> Markup:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130)
    figure.set_layout_engine("none")  # so that saving it again does not repeat the layout
    encoded = base64.b64encode(png.getvalue()).decode()
    return Markup('<img src="data:image/png;base64,{}" alt="{}">').format(encoded, description)
