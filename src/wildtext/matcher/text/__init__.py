"""From raw strings to tokens: repair, folding, and the lexicon of general words."""
