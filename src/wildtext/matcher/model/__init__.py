"""A matcher's artifacts: how they are built and stored, and where the default one lives."""
