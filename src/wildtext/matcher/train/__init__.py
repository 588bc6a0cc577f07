"""A matcher that learns from its user's labelled strings, whatever kind of thing they name."""
