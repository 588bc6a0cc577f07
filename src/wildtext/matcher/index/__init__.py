"""What is built once from a registry and its examples: words, places, names and profiles."""
