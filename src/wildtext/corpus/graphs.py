"""One class's substring graph in networkx, and its picture: the paper's Figure 2."""

import textwrap
from collections import Counter

import networkx as nx
import pyarrow.compute as pc
import pyarrow.dataset as ds
from matplotlib.figure import Figure

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.base import Engine
from wildtext.corpus.substrings import substring_edges

_KEPT, _DISCARDED = "#1f5fa8", "#cfe0f3"
_SHOWN_CHARACTERS = 100


def class_graph(components: ds.Dataset, label: str) -> nx.Graph:
    """A node for each string of the class, with its `component`, `kept` and `count`.

    An edge joins two strings where one contains the other.
    """
    return _graph(_members(components, label))


def draw_class(components: ds.Dataset, label: str, title: str, max_strings: int = 24) -> Figure:
    """The strings on the left and their graph on the right, with each survivor dark.

    Of a large class, it shows as many whole components as fit, the largest first.
    """
    rows = _members(components, label)
    shown = _components_that_fit(rows, max_strings)
    graph = nx.convert_node_labels_to_integers(_graph(shown), 1, label_attribute="text")

    figure = Figure(figsize=(11, max(3.0, 0.9 + 0.24 * len(graph))), layout="constrained")
    part = "" if len(shown) == len(rows) else f"{len(shown):,} of "
    figure.suptitle(
        f"{title}: {part}{len(rows):,} strings; the dark blue ones are kept", parse_math=False
    )
    listing, picture = figure.subplots(1, 2, width_ratios=(2, 1))
    for number, node in graph.nodes(data=True):
        line = f"{number:>2}  {textwrap.shorten(node['text'], _SHOWN_CHARACTERS, placeholder='…')}"
        color = _KEPT if node["kept"] else "#666666"
        listing.text(0, number, line, color=color, size=9, va="center", parse_math=False)
    listing.set_ylim(len(graph) + 1, 0)
    nx.draw_networkx(
        graph,
        _layout(graph),
        ax=picture,
        node_color=[_KEPT if kept else _DISCARDED for _, kept in graph.nodes(data="kept")],
        font_color={n: "white" if kept else "black" for n, kept in graph.nodes(data="kept")},
        font_size=8,
        node_size=220,
        edge_color="#888888",
    )
    listing.set_axis_off()
    picture.set_axis_off()
    return figure


def example_class(engine: Engine, components: ds.Dataset, max_strings: int) -> str:
    """A class small enough to draw whole, with several components that lose strings."""
    sql = f"""
        SELECT label FROM components GROUP BY label
        ORDER BY count(*) > {max_strings}, max(length(text)) > {_SHOWN_CHARACTERS},
                 count(DISTINCT component) FILTER (NOT kept) DESC, count(*) DESC, label
        LIMIT 1
    """
    return engine.query("example_class", sql, components=components).to_table()["label"][0].as_py()


def _members(components: ds.Dataset, label: str) -> list[dict]:
    columns = ["text", "component", "kept", "count"]
    rows = components.to_table(columns, pc.field("label") == label)
    if not len(rows):
        raise WildtextError(f"the corpus has no class {label!r}")
    return rows.sort_by([("component", "ascending"), ("text", "ascending")]).to_pylist()


def _graph(rows: list[dict]) -> nx.Graph:
    texts = [row["text"] for row in rows]
    graph: nx.Graph = nx.Graph()
    for row in rows:
        graph.add_node(
            row["text"], component=row["component"], kept=row["kept"], count=row["count"]
        )
    graph.add_edges_from((texts[part], texts[whole]) for part, whole in substring_edges(texts))
    return graph


def _components_that_fit(rows: list[dict], room: int) -> list[dict]:
    chosen, left = set(), room
    for component, size in Counter(row["component"] for row in rows).most_common():
        if size <= left:
            chosen.add(component)
            left -= size
    # Where even the smallest component is too large, show a part of one, with its survivor.
    return [row for row in rows if row["component"] in chosen] or sorted(
        rows, key=lambda row: (row["component"], not row["kept"])
    )[:room]


def _layout(graph: nx.Graph) -> dict[int, tuple[float, float]]:
    """Each component on a circle of its own, and the circles on a grid."""
    groups = sorted(map(sorted, nx.connected_components(graph)))
    width = max(1, round(len(groups) ** 0.5))
    places = {}
    for number, members in enumerate(groups):
        centre = (number % width, -(number // width))
        radius = min(0.4, 0.12 + 0.04 * len(members))
        places.update(nx.circular_layout(members, scale=radius, center=centre))
    return places
