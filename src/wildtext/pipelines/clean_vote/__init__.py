"""Stage 2: the nine cleaning rules, the majority vote and, on request, an audit of the labels."""
