"""Stage 3: one string for each component of a class's substring graph."""
