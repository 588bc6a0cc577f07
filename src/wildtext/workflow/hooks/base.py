"""Adds the event `node_ended`: a node has run and all its outputs are saved."""

from abc import ABC, abstractmethod

from kedro.framework.hooks import hook_impl
from kedro.io import CatalogProtocol
from kedro.pipeline.node import Node

from wildtext.workflow.context import Context


class NodeEndHook(ABC):
    def __init__(self) -> None:
        self._unsaved: dict[str, set[str]] = {}

    @abstractmethod
    def node_ended(self, node: Node) -> None: ...

    @hook_impl
    def after_context_created(self, context: Context) -> None:
        self.context = context

    @hook_impl(trylast=True)
    def after_node_run(self, node: Node, catalog: CatalogProtocol) -> None:
        self.catalog = catalog
        self._unsaved[node.name] = set(node.outputs)
        if not node.outputs:
            self.node_ended(node)

    @hook_impl(trylast=True)
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        if self._unsaved[node.name] == {dataset_name}:
            self.node_ended(node)
        self._unsaved[node.name].discard(dataset_name)
