"""Where work on large tables runs: on this machine, or on a Spark cluster."""
