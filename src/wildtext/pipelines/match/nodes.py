from pathlib import Path

from wildtext.engines.base import folder_of
from wildtext.engines.labelling import Labelling, label_dataset
from wildtext.engines.settings import Compute, EngineName, start_engine
from wildtext.errors import WildtextError
from wildtext.matcher.location import default_model_folder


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
