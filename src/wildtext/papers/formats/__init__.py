"""One reader for each database's format. Each yields papers, and damage where it finds any."""
