# Appendix C.2: BERT-base over bare characters.
char_bert:
  layers: 12
  width: 768
  heads: 12
  feed_forward: 3072
  dropout: 0.1
  pooling: cls
  stem: null

pretraining:
  strings: all
  schedule:
    steps: 160000
    stop_after: 70000  # the checkpoint that the paper fine-tunes
    batch_size: 32
    accumulation: 30
    learning_rate: 5.0e-5
    warmup: 0.00625  # 1,000 steps, as in fine-tuning; the paper gives no length
    checkpoint_seconds: 900
