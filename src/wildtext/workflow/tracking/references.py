"""What MLflow holds that points to a stored model, and so would break if that were deleted."""

from collections import defaultdict
from pathlib import Path

from wildtext.datasets.provenance import Provenance
from wildtext.workflow.tracking import serving
from wildtext.workflow.tracking.models import REGISTRY_MARK, name_in_registry
from wildtext.workflow.tracking.store import Store, every


class References:
    """The logged models and registered versions of one store, by the folder that they point to."""

    def __init__(self, store: Store, env: str) -> None:
        self._client, self._mark = store.client, REGISTRY_MARK + store.registry
        self._logged: dict[Path | None, list] = defaultdict(list)
        self._registered: dict[Path | None, list] = defaultdict(list)
        self._env = env
        experiments = store.experiments()
        for model in every(self._client.search_logged_models, experiments) if experiments else ():
            self._logged[_target(model.artifact_location)].append(model)
        for version in every(self._client.search_model_versions):
            uri = self._client.get_model_version_download_uri(version.name, version.version)
            self._registered[_target(uri)].append(version)

    def is_chosen(self, folder: Path) -> bool:
        """Whether a person has given the model an alias or a stage, or registered it themselves."""
        automatic = {name_in_registry(self._env, model.name) for model in self._logged[folder]}
        # After a project has moved, its versions point nowhere, and only their tag tells.
        moved = [each for each in self._registered[None] if each.tags.get("version") == folder.name]
        found = (
            self._client.get_model_version(v.name, v.version)
            for v in [*self._registered[folder], *moved]
        )
        return any(
            version.aliases
            or version.current_stage != "None"
            or version.name not in automatic
            or "digest" not in version.tags
            for version in found
        )

    def may_be_elsewhere(self, folder: Path) -> bool:
        """Whether a run with another tracking or registry URI has logged the model."""
        if marks := {path.name for path in folder.glob(f"{REGISTRY_MARK}*")}:
            return marks != {self._mark}
        # Release 0.1 left no marks, but registered every model that it tracked outside a sweep.
        known = self._logged if "sweeps" in folder.parts[-7:] else self._registered
        return Provenance.read(folder).run is not None and not known[folder]

    def delete(self, folder: Path) -> None:
        """Remove from MLflow all that points into this folder."""
        for target in filter(None, {*self._registered, *self._logged}):
            if target.is_relative_to(folder):
                for version in self._registered[target]:
                    self._client.delete_model_version(version.name, version.version)
                for model in self._logged[target]:
                    self._client.delete_logged_model(model.model_id)


def _target(artifacts: str) -> Path | None:
    """The version's folder. Remote artifacts hold a copy of the model, and point to none."""
    folder = serving.local_path(artifacts)
    if folder and (folder / serving.POINTER).is_file():
        return serving.model_folder(folder / serving.POINTER).parent.resolve()
    return None
