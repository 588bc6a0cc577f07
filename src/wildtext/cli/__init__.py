"""The wildtext command."""
