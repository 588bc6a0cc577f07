"""Kedro's settings. A project's own src/wildtext/settings.py adds hooks and overrides the rest."""

import logging
import os

from wildtext.common.training.processes import is_writer
from wildtext.workflow.config import ConfigLoader
from wildtext.workflow.context import Context
from wildtext.workflow.hooks.progress import ProgressHook
from wildtext.workflow.hooks.provenance import ProvenanceHook
from wildtext.workflow.hooks.tracking import TrackingHook
from wildtext.workflow.hooks.viz import VizHook
from wildtext.workflow.project import own_settings
from wildtext.workflow.session import Session

# Both libraries report usage by default. .telemetry covers Kedro only inside the checkout.
os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
# It would warn of each dataset that a sweep replaces on purpose.
logging.getLogger("kedro.io.data_catalog").addFilter(lambda line: "Replacing" not in line.msg)

CONFIG_LOADER_CLASS = ConfigLoader
CONTEXT_CLASS = Context
SESSION_CLASS = Session
# VizHook takes the place of kedro-viz's hooks.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")

# Kedro calls the last hook first. Under torchrun, only one process reports and tracks.
_tracking = TrackingHook()
HOOKS = [
    *([VizHook(), ProgressHook(), _tracking] if is_writer() else []),
    ProvenanceHook(current_run=lambda: _tracking.origin),
]

_own = own_settings()
HOOKS = [*(hook for hook in _own.pop("HOOKS", ()) if hook not in HOOKS), *HOOKS]
globals().update(_own)
