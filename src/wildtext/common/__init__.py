"""Readers for users' tables and publishers' dumps, and downloads."""
