"""The release. A new number makes `pip install --upgrade` replace the old code."""

__version__ = "0.2.0"
