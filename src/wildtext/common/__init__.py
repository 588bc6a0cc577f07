"""What both jobs use, and which knows neither."""
