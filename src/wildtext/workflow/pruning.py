"""Finds the stored versions that nothing needs any more, and removes them."""

import shutil
from pathlib import Path

from kedro.io import CatalogProtocol

from wildtext.datasets import Model
from wildtext.datasets.provenance import Provenance, files_under
from wildtext.datasets.stored import Stored
from wildtext.workflow.context import Context
from wildtext.workflow.failures import one_line_failures
from wildtext.workflow.graph import all_nodes
from wildtext.workflow.lineage import datasets_of
from wildtext.workflow.project import only_run, sweeps_folder


def prune(context: Context, keep: int, sweeps: bool, delete: bool) -> dict[str, tuple[int, int]]:
    """By dataset, how many versions and bytes can go. With `delete`, they go, from MLflow too."""
    from wildtext.workflow.tracking.models import aliased_versions, forget_models
    from wildtext.workflow.tracking.store import Store

    project, env = context.project_path, context.config_loader.environment
    with one_line_failures(), only_run(project, env):
        store = Store(project)
        old = _old_versions(context.catalog, keep, aliased_versions(store.client, env))
        if sweeps and (folders := sorted(sweeps_folder(project, env).glob("*/*"))):
            old["sweeps"] = folders
        sizes = {name: (len(each), sum(map(_size, each))) for name, each in old.items()}
        if delete:
            doomed = [folder for folders in old.values() for folder in folders]
            forget_models(store.client, store.experiment(env), doomed)
            for folder in doomed:
                # Hidden first, so that a kill leaves no half of a version.
                shutil.rmtree(folder.rename(folder.with_name(f".draft-{folder.name}")))
    return sizes


def _old_versions(catalog: CatalogProtocol, keep: int, pinned: set[str]) -> dict[str, list[Path]]:
    """All but the latest `keep`, the models of `pinned` versions, and what those were made from."""
    outputs = sorted(name for node in all_nodes() for name in node.outputs)
    versions = {
        name: [Path(path).parent for path in dataset.list_versions()]
        for name, dataset in datasets_of(Stored, outputs, catalog).items()
    }
    waiting = [folder for folders in versions.values() for folder in folders[:keep]]
    models = datasets_of(Model, outputs, catalog)
    waiting += [folder for name in models for folder in versions[name] if folder.name in pinned]
    needed = set()
    while waiting:
        if (folder := waiting.pop()) not in needed:
            needed.add(folder)
            for name, used in Provenance.read(folder).recipe.inputs.items():
                waiting += [old for old in versions.get(name, ()) if old.name == used.version]
    old = {name: [each for each in versions[name] if each not in needed] for name in versions}
    return {name: folders for name, folders in old.items() if folders}


def _size(folder: Path) -> int:
    return sum(file.lstat().st_size for file in files_under(folder))
