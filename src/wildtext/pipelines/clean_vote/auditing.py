"""The optional audit of the labels that win their votes."""

import pyarrow as pa
import pyarrow.dataset as ds

from wildtext.corpus.voting import Auditing, Voting

ISSUES = pa.schema(
    {
        "text": pa.string(),
        "label": pa.string(),
        "count": pa.int64(),
        "suspicion": pa.float64(),
        "suggested_label": pa.string(),
    }
)


def audit_labels(votes: ds.Dataset, voting: Voting, auditing: Auditing, seed: int) -> pa.Table:
    """The strings whose labels are suspect, the most suspect first."""
    if not auditing.enabled:
        return ISSUES.empty_table()
    from wildtext.matcher.train.reading import Row
    from wildtext.matcher.train.suspects import find_suspects

    winners = votes.to_table(ISSUES.names[:3], ds.field("confidence") > voting.majority)
    found = find_suspects(list(map(Row, *winners.to_pydict().values())), seed)
    audited = pa.table([*winners.columns, found.suspicion, found.suggested], ISSUES)
    suspects = audited.filter(ds.field("suspicion") > auditing.above)
    return suspects.sort_by([("suspicion", "descending"), ("text", "ascending")])
