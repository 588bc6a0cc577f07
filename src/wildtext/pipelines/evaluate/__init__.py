"""Scores every model on the paper's three tasks, and reports."""
