"""A matcher's parts: how they are built and stored, and where the default one lives."""
