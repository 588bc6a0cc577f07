"""The node that says what a change of cleaning rule did to the corpus."""

from kedro.pipeline import Node
from pyarrow.dataset import Dataset

from wildtext.common.recording import record
from wildtext.corpus.changes import compare_corpora
from wildtext.datasets.history import PastVersion


def change_node() -> Node:
    return Node(
        describe_changes,
        ["voted", "voted_history", "institutions"],
        "changes",
        name="describe_changes",
    )


def describe_changes(voted: Dataset, history: list[PastVersion], institutions: Dataset) -> str:
    """Strings gained, lost and relabelled since the last run, with examples; "" on the first."""
    if len(history) < 2:
        return ""
    changes = vars(compare_corpora(history[1].load(), voted))
    record({kind: change.count for kind, change in changes.items()})
    counts = ", ".join(f"{change.count:,} {kind}" for kind, change in changes.items())
    lines = [f"Strings in the voted corpus since version {history[1].version}: {counts}."]
    names = dict(zip(*institutions.to_table(["id", "name"]).to_pydict().values(), strict=True))
    for kind, change in changes.items():
        for example in change.examples:
            labels = filter(None, (example["before"], example["after"]))
            move = " -> ".join(names.get(label, label) for label in labels)
            lines.append(f"  {kind:10}  {example['text']!r}  [{move}]")
    return "\n".join(lines) + "\n"
