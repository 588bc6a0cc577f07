classifier:
  word_dropout: 0.1
  schedule:
    epochs: 6
