"""The everyday matcher.

A string is tokenized in `text`. Its candidates come from `search`, which aligns it with the names
in the `index`, and from `similarity`, which compares whole strings. `rerank` gives each candidate a
confidence. `matcher.py` joins these, and `model` builds and stores them.
"""
