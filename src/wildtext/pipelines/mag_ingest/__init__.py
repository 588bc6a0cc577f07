"""Stage 1: from a dump or a labelled table to counted mentions and institutions."""
