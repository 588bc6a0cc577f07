classifier:
  cosine_scale: 12.0
  word_dropout: 0.2
  schedule:
    epochs: 5
    learning_rate: 0.0002

contrastive:
  margin: 1.4  # about the distance between unrelated unit vectors
  hard_positives: 16
  hard_negatives: 32
  schedule:
    steps: 200
    batch_size: 64
    sparse_learning_rate: 0.001
