"""How likely each label is to be wrong, and what share of them are."""
