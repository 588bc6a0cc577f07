"""Leaves in .viz/ what `kedro viz` shows of the last run: durations, failures and sizes.

kedro-viz's own hooks skip partial runs and measure only pandas tables. It has no public way to
add to its two files, so their layout is relied on here, and its minor version is pinned.
"""

import json

from kedro.framework.hooks import hook_impl
from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.utils import is_kedro_project
from kedro_viz.integrations.kedro.run_hooks import PipelineRunStatusHook

from wildtext.common.storage import replacing_file
from wildtext.datasets.provenance import size_of
from wildtext.datasets.stored import Stored
from wildtext.workflow.context import Context
from wildtext.workflow.graph import all_outputs
from wildtext.workflow.lineage import datasets_of, stored


class VizHook(PipelineRunStatusHook):
    @hook_impl
    def after_context_created(self, context: Context) -> None:
        self.context = context

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline) -> None:
        super().__init__()  # forget any earlier run of this process
        self.is_recording = is_kedro_project(self.context.project_path) and not (
            self.context.sweep_point
        )
        if self.is_recording:
            super().before_pipeline_run({}, pipeline)

    @hook_impl
    def after_pipeline_run(self, catalog: CatalogProtocol) -> None:
        super().after_pipeline_run()
        events_file = self.context.project_path / ".viz/kedro_pipeline_events.json"
        if not (self.is_recording and events_file.exists()):
            return
        outputs = stored(all_outputs(), catalog)
        sizes = {
            name: output.provenance.model_dump(include={"rows", "columns"}, exclude_none=True)
            | {"file_size": size_of(output.path)}
            for name, output in outputs.items()
        }
        # An optional input that was never made loads as None, and would be drawn as available.
        absent = datasets_of(Stored, all_outputs(), catalog).keys() - sizes
        events = [e for e in json.loads(events_file.read_bytes()) if e.get("dataset") not in absent]
        for event in events:
            if event.get("dataset") in sizes:
                event["size"] = sizes[event["dataset"]]["file_size"]
        for path, content in ((events_file, events), (events_file.with_name("stats.json"), sizes)):
            with replacing_file(path) as draft:
                draft.write_text(json.dumps(content), encoding="utf-8")
