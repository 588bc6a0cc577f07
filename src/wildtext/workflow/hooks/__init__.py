"""What happens around every node: its provenance is kept, and it is tracked and announced."""
