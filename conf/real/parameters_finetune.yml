classifier:
  q: 0.6
  cosine_scale: 16.0
  word_dropout: 0.3
  schedule:
    epochs: 6
    batch_size: 256
    learning_rate: 0.0002

contrastive:
  margin: 1.4  # about the distance between unrelated unit vectors
  hard_positives: 16
  hard_negatives: 32
  schedule:
    steps: 200
    batch_size: 64
    sparse_learning_rate: 0.001
