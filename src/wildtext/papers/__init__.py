"""From bibliographic exports to papers by institution, and rankings."""
