"""The everyday matcher.

A string goes through `text`, which reads it, `search`, which finds candidates in the `index`, and
`choose`, which gives each a confidence. `matcher.py` joins these; `model` stores them.
"""
