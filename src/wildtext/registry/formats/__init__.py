"""One file for each format of registry."""
