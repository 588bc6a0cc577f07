"""From labelled strings to the paper's corpus: cleaning, voting, filtering, partition."""
