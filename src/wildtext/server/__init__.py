"""The HTTP service behind wildtext serve."""
