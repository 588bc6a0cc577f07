"""Keeps passwords and keys out of provenance, MLflow and messages."""

import re
from collections.abc import Mapping
from typing import Any

from wildtext.common.fingerprint import digest_of

# Spark's options are open-ended, and can hold a secret under any name.
_SECRET_KEY = re.compile(
    r"^compute\.spark_options\.|secret|passw|credential|(?:token|(?:api|access|private).?key)$",
    re.IGNORECASE,
)
_SECRET_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)")


def without_secrets(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Flat parameters, each secret replaced by a digest that is too short to identify it."""
    return {
        key: f"(hidden {digest_of(value)[:4]})"
        if value is not None and _SECRET_KEY.search(key)
        else without_passwords(value)
        for key, value in parameters.items()
    }


def without_passwords(value: Any) -> Any:
    return _SECRET_IN_URL.sub("(hidden)", value) if isinstance(value, str) else value
