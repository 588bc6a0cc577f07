"""From candidates to confidences: features, and the trees that weigh them."""
