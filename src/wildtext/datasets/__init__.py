"""Kedro datasets, which do all the pipelines' I/O."""
