"""What a change of cleaning rule did to the corpus."""

from pathlib import Path

import pyarrow.compute as pc
from pyarrow.dataset import Dataset

from wildtext.common.recording import record
from wildtext.corpus.engines.local import LocalEngine
from wildtext.corpus.institutions import names_by_id
from wildtext.datasets.history import PastVersion

_EXAMPLES = 5
_CHANGED = """
    SELECT text, earlier.label AS before, later.label AS after,
           CASE WHEN before IS NULL THEN 'gained' WHEN after IS NULL THEN 'lost'
                ELSE 'relabelled' END AS kind
    FROM earlier FULL JOIN later USING (text)
    WHERE earlier.label IS DISTINCT FROM later.label ORDER BY md5(text)
"""


def describe_changes(
    voted: Dataset, history: list[PastVersion], institutions: Dataset, workspace: Path
) -> str:
    """Strings gained, lost and relabelled since the last run, with examples; "" on the first."""
    last = next((past for past in history if past.path != Path(voted.files[0]).parent), None)
    if last is None:
        return ""
    changed = LocalEngine(workspace).query("changes", _CHANGED, earlier=last.load(), later=voted)
    kinds = {kind: pc.field("kind") == kind for kind in ("gained", "lost", "relabelled")}
    counts = {kind: changed.count_rows(rows) for kind, rows in kinds.items()}
    record(counts)
    totals = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    lines = [f"Strings in the voted corpus since version {last.path.parent.name}: {totals}."]
    if last.provenance.run:
        lines.append(f"That version is from the run {last.provenance.run}.")
    names = names_by_id(institutions)
    for kind, rows in kinds.items():
        for row in changed.head(_EXAMPLES, filter=rows).to_pylist():
            move = " -> ".join(names.get(id, id) for id in (row["before"], row["after"]) if id)
            lines.append(f"  {kind:10}  {row['text']!r}  [{move}]")
    return "\n".join(lines) + "\n"
