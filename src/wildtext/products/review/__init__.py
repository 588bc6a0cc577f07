"""What follows an audit: its table and summary, decisions, and the file for the shop."""
