"""Finds the stored versions that nothing needs any more, and removes them."""

import logging
import shutil
from pathlib import Path

from wildtext.datasets.provenance import Provenance, size_of
from wildtext.datasets.stored import Stored
from wildtext.workflow.context import Context
from wildtext.workflow.failures import one_line_failures
from wildtext.workflow.graph import all_outputs
from wildtext.workflow.lineage import datasets_of
from wildtext.workflow.project import only_run, sweeps_folder
from wildtext.workflow.tracking.models import is_predictor
from wildtext.workflow.tracking.references import References
from wildtext.workflow.tracking.store import Store

logger = logging.getLogger(__name__)


def prune(context: Context, keep: int, sweeps: bool, delete: bool) -> dict[str, tuple[int, int]]:
    """By dataset, how many versions and bytes can go. With `delete`, they go, from MLflow too."""
    project, env = context.project_path, context.config_loader.environment
    with one_line_failures(), only_run(project, env):
        versions = {
            name: [Path(path).parent.resolve() for path in dataset.list_versions()]
            for name, dataset in datasets_of(Stored, all_outputs(), context.catalog).items()
        }
        swept = sweeps_folder(project, env).resolve()
        models = [
            folder
            for name in filter(is_predictor, versions)
            for folder in (*versions[name], *swept.glob(f"*/*/{name}/*/[!.]*"))
        ]
        references = References(Store(project), env)
        if elsewhere := list(filter(references.may_be_elsewhere, models)):
            logger.info("Keeping %d models that another MLflow store may use.", len(elsewhere))
        in_use = [*elsewhere, *filter(references.is_chosen, models)]

        latest = [folder for folders in versions.values() for folder in folders[:keep]]
        needed = _with_inputs([*latest, *in_use], versions)
        old = {name: [each for each in versions[name] if each not in needed] for name in versions}
        if sweeps:
            holding = {parent for folder in in_use for parent in folder.parents}
            old["sweeps"] = sorted(set(swept.glob("*/*")) - holding)
        sizes = {name: (len(each), sum(map(size_of, each))) for name, each in old.items() if each}
        for folder in (folder for folders in old.values() for folder in folders) if delete else ():
            references.delete(folder)
            # Hidden first, so that a kill leaves no half of a version.
            shutil.rmtree(folder.rename(folder.with_name(f".draft-{folder.name}")))
    return sizes


def _with_inputs(folders: list[Path], versions: dict[str, list[Path]]) -> set[Path]:
    """These versions, and all that they were made from."""
    found = set()
    while folders:
        if (folder := folders.pop()) not in found:
            found.add(folder)
            for name, used in Provenance.read(folder).recipe.inputs.items():
                folders += [old for old in versions.get(name, ()) if old.name == used.version]
    return found
