"""Ways to train on noisy labels, from section 6 of the product paper. Each suits any classifier."""
