from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, EngineName, start_engine
from wildtext.matcher.model.location import default_model_folder
from wildtext.pipelines.match.labelling import Labelling, label_dataset


def label_strings(
    source: str | None,
    model: str | None,
    settings: Labelling,
    engine: EngineName,
    compute: Compute,
    workspace: Path,
) -> Path:
    if source is None:
        raise WildtextError("name a Parquet data set: --params sources.match_input=PATH")
    # The matcher's own threads use every core, so one machine needs only one copy of it.
    on = start_engine(engine, compute.model_copy(update={"workers": 1}), workspace)
    folder = Path(model) if model else default_model_folder()
    return folder_of(label_dataset(on, source, folder, settings))
