"""Stage 2: the nine cleaning rules and the majority vote."""
