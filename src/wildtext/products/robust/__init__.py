"""`robust`: our own way to learn from wrong labels, which is not told how many there are."""
