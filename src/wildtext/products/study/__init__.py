"""The product paper's experiments: a resumable grid of cells, and its report."""
