"""The LoT-insts paper's character BERT: tokenizer, model and objectives."""
