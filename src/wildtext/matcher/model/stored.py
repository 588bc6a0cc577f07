"""A matcher's folder.

It holds what the model was built from as well as the indexes, so that a later release with other
indexes can rebuild them.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wildtext.common import storage
from wildtext.matcher.index.files import load_arrays, load_index, save_arrays, save_index
from wildtext.matcher.model.trained import TrainedModel
from wildtext.matcher.rerank.ranking import Ranker
from wildtext.matcher.rerank.shipped import load_trees, save_trees

KIND, FORMAT_VERSION = "matcher", 3
REGISTRY, EXAMPLES, TREES = "registry.arrow", "examples.arrow", "trees.npz"
LABELS, HELD_OUT = "learned/labels.arrow", "learned/held_out.arrow"

# An example that the index leaves out, beside what its string names by the registry alone.
DOUBTED = pa.schema(
    {
        **dict.fromkeys(("text", "id", "name", "match_id", "match_name"), pa.string()),
        "match_confidence": pa.float64(),
    }
)


@dataclass(frozen=True)
class Artifacts:
    registry: pa.Table
    examples: pa.Table
    ranker: Ranker
    summary: dict[str, int]
    ror_release: str | None = None
    doubted_examples: pa.Table = field(default_factory=lambda: pa.Table.from_batches([], DOUBTED))
    trained: TrainedModel | None = None


def save_artifacts(artifacts: Artifacts, folder: Path) -> None:
    storage.check_model_target(folder, KIND)
    ranker, trained, similarity = artifacts.ranker, artifacts.trained, artifacts.ranker.similarity
    tables = {REGISTRY: artifacts.registry, EXAMPLES: artifacts.examples}
    tables |= {LABELS: trained.labels, HELD_OUT: trained.held_out} if trained else {}
    with storage.replacing_folder(folder) as draft:
        for name, table in tables.items():
            (draft / name).parent.mkdir(exist_ok=True)
            with pa.ipc.new_file(draft / name, table.schema) as writer:
                writer.write_table(table)
        save_index(ranker.index, draft / "index")
        save_trees(ranker.trees, draft / TREES)
        if similarity is not None:
            save_arrays(similarity.tfidf, draft / "index/tfidf")
            save_arrays(similarity.vectors, draft / "index/embeddings")
        storage.write_manifest(
            draft,
            KIND,
            FORMAT_VERSION,
            summary=artifacts.summary,
            ror_release=artifacts.ror_release,
            has_similarity=similarity is not None,
            encoder=similarity.encoder.name if similarity and similarity.encoder else None,
            is_exclusive=ranker.is_exclusive,
            threshold=trained.threshold if trained else None,
        )


def read_artifacts(folder: Path, manifest: dict[str, Any]) -> Artifacts:
    similarity = trained = None
    if manifest["has_similarity"]:
        from wildtext.matcher.similarity.embeddings import stored_encoder
        from wildtext.matcher.similarity.features import Similarity
        from wildtext.matcher.similarity.index import TfidfIndex

        tfidf = load_arrays(TfidfIndex, folder / "index/tfidf")
        vectors = load_arrays(np.ndarray, folder / "index/embeddings")
        similarity = Similarity(tfidf, stored_encoder(manifest["encoder"]), vectors)
    if manifest["threshold"] is not None:
        labels, held_out = read_table(folder / LABELS), read_table(folder / HELD_OUT)
        trained = TrainedModel(labels, held_out, manifest["threshold"])
    index, trees = load_index(folder / "index"), load_trees(folder / TREES)
    return Artifacts(
        read_table(folder / REGISTRY),
        read_table(folder / EXAMPLES),
        Ranker(index, trees, similarity, manifest["is_exclusive"]),
        manifest["summary"],
        manifest["ror_release"],
        trained=trained,
    )


def read_table(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
