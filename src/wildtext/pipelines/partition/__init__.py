"""Stage 4: the splits, their shot subsets, and the fixed OSC and OSV sets."""
