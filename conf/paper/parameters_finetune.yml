# Appendix C.2.
classifier:
  cosine_scale: null
  class_means: false
  word_dropout: 0.0
  schedule:
    steps: 50000
    batch_size: 32
    accumulation: 128
    learning_rate: 5.0e-5
    learning_rates: {head: 5.0e-5}
    warmup: 0.02
    decay: constant
    checkpoint_seconds: 900

contrastive:
  start_from: pretrained
  margin: 2.0
  hard_positives: 4
  hard_negatives: 8
  unit_length: false
  schedule:
    steps: 50000
    batch_size: 16
    learning_rate: 2.0e-5
    warmup: 0.02
    decay: constant
    checkpoint_seconds: 900
