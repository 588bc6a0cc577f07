"""The study of product titles with noisy labels.

Each stage's nodes have a file, so that a change of code leaves the earlier stages current.
"""
