"""Whether two strings name the same institution, known or not; and clusters of such strings."""
