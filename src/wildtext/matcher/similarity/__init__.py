"""Compare whole strings of any kind, by TF-IDF, word alignment and sentence embeddings."""
