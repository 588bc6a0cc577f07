"""Stage 5: pretrain the character BERT on masked characters."""
