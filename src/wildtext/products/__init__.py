"""Product titles with wrong categories."""
