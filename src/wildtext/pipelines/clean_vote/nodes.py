from functools import partial
from pathlib import Path

from pyarrow.dataset import Dataset

from wildtext.corpus import voting
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, EngineName, start_engine
from wildtext.corpus.given_splits import clean_given


def clean(
    mentions: Dataset,
    multi_mentions: Dataset,
    given: Dataset,
    rules: CleaningRules,
    engine: EngineName,
    compute: Compute,
    workspace: Path,
) -> list[Path | dict]:
    on = start_engine(engine, compute, workspace)
    cleaned = [
        voting.clean(on, "cleaned", mentions, rules),
        voting.clean(on, "cleaned_multi", multi_mentions, rules),
        on.map_batches("cleaned_given", partial(clean_given, rules=rules), given, given.schema),
    ]
    return [*map(folder_of, cleaned), rules.rewriting()]


def score_labels(cleaned: Dataset, engine: EngineName, compute: Compute, workspace: Path) -> Path:
    return folder_of(voting.confidence_scores(start_engine(engine, compute, workspace), cleaned))


def vote(
    cleaned: Dataset,
    votes: Dataset,
    issues: Dataset | None,
    settings: voting.Voting,
    engine: EngineName,
    compute: Compute,
    workspace: Path,
) -> list[Path]:
    on = start_engine(engine, compute, workspace)
    tables = (
        voting.majority_vote(on, votes, settings),
        voting.dropped_strings(on, cleaned, votes, settings),
    )
    if issues is not None and issues.count_rows():
        tables = voting.drop_suspects(on, *tables, issues)
    return [folder_of(table) for table in tables]
