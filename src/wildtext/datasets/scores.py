"""One model's scores."""

from pathlib import Path

import pandas as pd

from wildtext.datasets.provenance import Provenance
from wildtext.datasets.stored import Stored, TablePreview
from wildtext.evaluation.scoring import Scores


class ModelScores(Stored):
    """Scores as JSON, loaded with what only the provenance knows: training time and origin."""

    def read(self, path: Path) -> Scores:
        provenance = Provenance.read(path.parent)
        known = {
            "training_seconds": sum(provenance.training.values()),
            "sources": provenance.sources,
            "settings": provenance.settings,
        }
        return Scores.model_validate_json(path.read_bytes()).model_copy(update=known)

    def write(self, data: Scores, path: Path) -> None:
        path.write_text(data.model_dump_json(exclude_defaults=True), encoding="utf-8")

    def preview(self) -> TablePreview:
        """Each score with its interval, for kedro viz."""
        measures = pd.DataFrame(map(dict, self.read(self.path).measures if self.exists() else []))
        return TablePreview(measures.round(4).to_dict(orient="split"))
