"""Registries of institutions: ROR, OpenAlex, MAG or a user's table, read into one schema."""

from wildtext.registry.ids import canonical_id
from wildtext.registry.reader import read_registry
from wildtext.registry.schema import REGISTRY, registry_table

__all__ = ["REGISTRY", "canonical_id", "read_registry", "registry_table"]
