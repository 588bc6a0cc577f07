"""The node that says what a change of cleaning rule did to the corpus."""

from pathlib import Path

from kedro.pipeline import Node
from pyarrow.dataset import Dataset

from wildtext.common.recording import record
from wildtext.corpus.changes import compare_corpora
from wildtext.datasets.history import PastVersion
from wildtext.workflow.undrawn import undrawn


def change_node() -> Node:
    return Node(
        undrawn(describe_changes, history="voted_history"),
        ["voted", "institutions"],
        "changes",
        name="describe_changes",
    )


def describe_changes(voted: Dataset, institutions: Dataset, history: list[PastVersion]) -> str:
    """Strings gained, lost and relabelled since the last run, with examples; "" on the first."""
    last = next((past for past in history if past.path != Path(voted.files[0]).parent), None)
    if last is None:
        return ""
    changes = vars(compare_corpora(last.load(), voted))
    record({kind: change.count for kind, change in changes.items()})
    counts = ", ".join(f"{change.count:,} {kind}" for kind, change in changes.items())
    lines = [f"Strings in the voted corpus since version {last.path.parent.name}: {counts}."]
    if last.provenance.run:
        lines.append(f"That version is from the run {last.provenance.run}.")
    names = dict(zip(*institutions.to_table(["id", "name"]).to_pydict().values(), strict=True))
    for kind, change in changes.items():
        for example in change.examples:
            labels = filter(None, (example["before"], example["after"]))
            move = " -> ".join(names.get(label, label) for label in labels)
            lines.append(f"  {kind:10}  {example['text']!r}  [{move}]")
    return "\n".join(lines) + "\n"
