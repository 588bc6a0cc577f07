"""The one torch training loop."""
