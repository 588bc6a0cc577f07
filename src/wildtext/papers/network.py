"""Who writes with whom, as a graph and as the files that VOSviewer and Gephi open."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

import networkx as nx
import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.matcher.matcher import Matcher
from wildtext.papers import limits
from wildtext.papers.loading import Papers
from wildtext.papers.ranking import Level, chosen_rows, credits, ranking
from wildtext.papers.selection import Selection, Years

logger = logging.getLogger(__name__)

_ENTITY = re.compile(r"&#(\d+);")
_UNPRINTABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


def collaborations(
    papers: Papers,
    by: Level = "institution",
    partners_of: str | None = None,
    *,
    years: Years | None = None,
    types: Sequence[str] | str = (),
    matcher: Matcher | None = None,
) -> nx.Graph:
    """Nodes are ids, with `label`, `country`, `papers` and `fractional`.

    An edge's `weight` is the number of papers that its two ends share. The options are `rank`'s.
    """
    rows = chosen_rows(papers, by, Selection(None, years, types), matcher)
    return graph_of(credits(rows, by, partners_of)[0])


def graph_of(credited: pd.DataFrame, among: int | None = None) -> nx.Graph:
    """`among` keeps only that many of the leading units."""
    graph = nx.Graph()
    for id, name, country, count, share, _ in ranking(credited)[:among].itertuples(index=False):
        label = _UNPRINTABLE.sub(" ", name)
        graph.add_node(id, label=label, country=country, papers=int(count), fractional=float(share))
    members: dict[str, list[str]] = {}
    for paper, id in zip(credited["paper"].tolist(), credited["id"].tolist(), strict=True):
        if id in graph:
            members.setdefault(paper, []).append(id)
    linked = [sorted(ids) for ids in members.values() if len(ids) <= limits.MAX_LINKED]
    if crowded := len(members) - len(linked):
        logger.warning(
            "%d paper(s) with over %d partners count in the ranking, but add no links",
            *(crowded, limits.MAX_LINKED),
        )
    pairs = Counter(pair for ids in linked for pair in combinations(ids, 2))
    graph.add_weighted_edges_from((*pair, count) for pair, count in pairs.items())
    return graph


def write_network(graph: nx.Graph, path: Path | str) -> None:
    """In the format that the extension names."""
    lines = network_format(Path(path))
    with replacing_file(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{line}\n" for line in lines(graph))


def network_format(path: Path) -> Callable[[nx.Graph], Iterator[str]]:
    if path.suffix.lower() not in _FORMATS:
        raise WildtextError(
            f"{path} needs the extension .json (VOSviewer), .gexf or .graphml (Gephi), "
            "or .gml or .net (both)"
        )
    return _FORMATS[path.suffix.lower()]


def _vosviewer_json(graph: nx.Graph) -> Iterator[str]:
    number = {id: index for index, id in enumerate(graph, 1)}
    labels = _distinct_labels(graph)
    # No description: VOSviewer shows that as HTML.
    items = [
        {
            "id": number[id],
            "label": labels[id],
            "weights": {"Documents": node["papers"], "Fractional documents": node["fractional"]},
            **({"url": id} if id.startswith("https://") else {}),
        }
        for id, node in graph.nodes(data=True)
    ]
    links = [
        {"source_id": number[one], "target_id": number[other], "strength": weight}
        for one, other, weight in graph.edges(data="weight")
    ]
    yield json.dumps({"network": {"items": items, "links": links}})


def _gexf(graph: nx.Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    # Without today's date, the same papers give the same file.
    for line in nx.generate_gexf(graph):
        yield "  <meta>" if line.startswith("  <meta lastmodifieddate=") else line


def _graphml(graph: nx.Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield from nx.generate_graphml(graph, named_key_ids=True)


def _gml(graph: nx.Graph) -> Iterator[str]:
    """GML names a node by its label, and VOSviewer calls an edge's weight its value."""
    labels = _distinct_labels(graph)
    named = nx.Graph()
    named.add_nodes_from((labels[id], {**node, "ref": id}) for id, node in graph.nodes(data=True))
    for one, other, weight in graph.edges(data="weight"):
        named.add_edge(labels[one], labels[other], weight=weight, value=weight)
    # networkx writes "é" as "&#233;", which Gephi does not decode. Both programs read UTF-8.
    for line in nx.generate_gml(named):
        yield _ENTITY.sub(_decoded, line)


def _decoded(entity: re.Match[str]) -> str:
    character = chr(int(entity[1]))
    return "'" if character == '"' else character


def _pajek(graph: nx.Graph) -> Iterator[str]:
    """networkx's writer would put every node at the origin, and VOSviewer would leave it there."""
    number = {id: index for index, id in enumerate(graph, 1)}
    yield f"*Vertices {len(graph)}"
    yield from (f'{number[id]} "{label}"' for id, label in _distinct_labels(graph).items())
    yield "*Edges"
    for one, other, weight in graph.edges(data="weight"):
        yield f"{number[one]} {number[other]} {weight}"


def _distinct_labels(graph: nx.Graph) -> dict[str, str]:
    """Many countries have a Ministry of Health. Pajek has no way to write a quote."""
    labels = {id: re.sub(r'["\\]', "'", label) for id, label in graph.nodes(data="label")}
    uses = Counter(labels.values())
    return {id: text if uses[text] == 1 else f"{text} ({id})" for id, text in labels.items()}


_FORMATS = {
    ".json": _vosviewer_json,
    ".gexf": _gexf,
    ".graphml": _graphml,
    ".gml": _gml,
    ".net": _pajek,
}
