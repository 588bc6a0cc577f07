"""Kedro's settings for this project."""

import logging
import os
import warnings

from wildtext.common.training.processes import is_writer
from wildtext.workflow.config import ConfigLoader
from wildtext.workflow.context import Context
from wildtext.workflow.hooks.progress import ProgressHook
from wildtext.workflow.hooks.provenance import ProvenanceHook
from wildtext.workflow.hooks.tracking import TrackingHook
from wildtext.workflow.session import Session

# Both libraries report usage by default. .telemetry covers Kedro only inside the checkout.
os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
# kedro-viz draws the graph without its hooks, which would leave a .viz folder after each run.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
# Kedro's own call to OmegaConf, about which a user can do nothing.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")
# A bad parameter is named once, in one line; and a sweep replaces datasets on purpose.
logging.getLogger("kedro.validation.parameter_validator").addFilter(lambda _: False)
logging.getLogger("kedro.io.data_catalog").addFilter(lambda line: "Replacing" not in line.msg)

_tracking = TrackingHook()
_provenance = ProvenanceHook(current_run=lambda: _tracking.origin)
# Of the processes that torchrun starts, one speaks and tracks for all. Kedro calls the last first.
HOOKS = [ProgressHook(), _tracking, _provenance] if is_writer() else [_provenance]
CONFIG_LOADER_CLASS = ConfigLoader
CONTEXT_CLASS = Context
SESSION_CLASS = Session
