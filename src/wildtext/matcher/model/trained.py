"""What training stores beside the refined trees."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from wildtext.matcher.rerank.ranking import Shortlist
from wildtext.matcher.text.inputs import correction_key

LABELS = pa.schema({"text": pa.string(), "records": pa.list_(pa.int32()), "share": pa.float64()})


@dataclass(frozen=True)
class TrainedModel:
    labels: pa.Table  # of LABELS: these strings come back with their labels
    held_out: pa.Table  # the test strings' answers, for the next training to compare with
    threshold: float

    def as_labelled(self, text: str) -> Shortlist | None:
        row = self._rows.get(" ".join(text.split()), self._rows.get(correction_key(text)))
        if row is None:
            return None
        confidence = round(max(self.labels["share"][row].as_py(), self.threshold), 4)
        return [(record, confidence) for record in self.labels["records"][row].as_py()]

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Each labelled string's row, also under its folded form where all its spellings agree."""
        texts, records = (self.labels[name].to_pylist() for name in ("text", "records"))
        folded: dict[str, int] = {}
        disputed = set()
        for row, key in enumerate(map(correction_key, texts)):
            if records[folded.setdefault(key, row)] != records[row]:
                disputed.add(key)
        agreed = {key: row for key, row in folded.items() if key not in disputed}
        return agreed | {text: row for row, text in enumerate(texts)}
