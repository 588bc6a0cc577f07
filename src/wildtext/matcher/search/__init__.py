"""From a batch of strings to candidate records and the evidence for each."""
