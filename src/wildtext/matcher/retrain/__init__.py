"""Rebuild the trees that the package ships: python -m wildtext.matcher.retrain --help."""
