"""The everyday matcher: find candidates, score them, choose the set."""
