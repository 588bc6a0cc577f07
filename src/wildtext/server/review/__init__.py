"""The two review pages. Their routes, under /page/, are no public API."""
