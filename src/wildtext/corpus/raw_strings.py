"""A trained model's input: raw strings, put through the rules that cleaned its corpus."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildtext.common.columns import as_texts
from wildtext.corpus.cleaning import CleaningRules, rewrite

# In a partition's folder: any rewriting rules but the defaults. Parquet readers skip such a name.
RULES_FILE = "_rewriting.json"
# The way back from a model to the node that cleaned its strings.
_LINEAGE = ("partition", "components", "voted", "cleaned_mentions")


def clean_strings(texts: Iterable[str | None], rules: CleaningRules) -> list[str]:
    """The rules that rewrite a string. Those that drop one are for the corpus alone."""
    # Arrow refuses half a surrogate pair.
    encoded = [text.encode(errors="replace") for text in as_texts(texts)]
    return rewrite(pa.array(encoded, pa.string()), rules).to_pylist()


def stored_rules(stored: Path) -> CleaningRules:
    """The rules behind a stored partition, or behind a model of format version 1.

    `stored` lies in `data/<layer>/<env>/<dataset>/<version>/`. Where no record of the rules is
    found, as for such a model moved away from its corpus, they are the defaults.
    """
    version = stored.resolve().parent
    env = version.parent.parent
    record = _read_json(version / "provenance.json")
    rules = _rules_among(record.get("upstream", {}))
    # The first release noted only each node's own parameters.
    for name in () if rules else _LINEAGE:
        if used := record.get("recipe", {}).get("inputs", {}).get(name):
            layers = env.parent.parent.iterdir()
            versions = (layer / env.name / name / used["version"] for layer in layers)
            record = next(filter(None, (_read_json(v / "provenance.json") for v in versions)), {})
    rules = rules or _rules_among(record.get("recipe", {}).get("parameters", {}))
    return CleaningRules(**rules | _read_json(stored / RULES_FILE))


def _rules_among(parameters: dict[str, Any]) -> dict[str, Any]:
    rules: dict[str, Any] = {}
    for key, value in parameters.items():
        match key.split("."):
            case ["cleaning", "replace", name, field]:
                rules.setdefault("replace", {}).setdefault(name, {})[field] = value
            case ["cleaning", "drop", name]:
                rules.setdefault("drop", {})[name] = value
            case ["cleaning", name] if name in CleaningRules.model_fields:
                rules[name] = value
    return rules


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
