"""Turns failures that a user can fix into one-line errors. Bugs keep their traceback."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from kedro.io import DatasetError

from wildtext.common.errors import WildtextError
from wildtext.workflow.secrets import without_passwords

# Compiled libraries raise their own types for these, with the system's words in the message.
_FAILED_WRITES = [os.strerror(code) for code in (errno.ENOSPC, errno.EFBIG, errno.EROFS)]
_TRACKERS = ("mlflow", "sqlalchemy", "sqlite3")


@contextmanager
def one_line_failures() -> Iterator[None]:
    """Raise a mistake, a failed write or MLflow's trouble as one line, however it was wrapped."""
    try:
        yield
    except WildtextError:
        raise
    except Exception as error:
        if message := _explain(list(_chain(error))):
            raise WildtextError(" ".join(without_passwords(message).split())) from error
        raise


def _explain(chain: list[BaseException]) -> str | None:
    for error in chain:
        if isinstance(error, WildtextError):
            return str(error)
    if any(type(error).__module__.startswith(_TRACKERS) for error in chain):
        store = os.environ.get("MLFLOW_TRACKING_URI", "mlflow.db")
        return f"MLflow failed on {store}: {str(chain[-1]).partition(chr(10))[0]}"
    for error in chain:
        if any(words in str(error) for words in _FAILED_WRITES):
            return f"a write failed, and the last results are as they were: {chain[-1]}"
    if isinstance(chain[0], DatasetError) and (len(chain) == 1 or isinstance(chain[-1], OSError)):
        return str(chain[0])
    return str(chain[0]) if isinstance(chain[0], PermissionError) else None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
