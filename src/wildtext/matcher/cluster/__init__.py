"""Whether two strings name one entity, and groups of such strings, for `cluster` and `dedupe`."""
