fasttext:
  epochs: 100
  learning_rate: 1.0
  width: 100
  loss: ns
  negatives: 20
  word_ngrams: 2
  buckets: 500000

companydepot:
  held_out: 10000
  trees: 200

bert:
  encoder: google/bert_uncased_L-2_H-128_A-2

# As the character classifier, but for the start and the rates.
bert_classifier:
  q: 0.6
  cosine_scale: 16.0
  imprint: 3
  word_dropout: 0.3
  schedule:
    epochs: 6
    batch_size: 256
    learning_rate: 0.0005
    learning_rates: {head: 0.005, word_embeddings: 0.005}

further_pretraining:
  schedule:
    steps: 200
    learning_rate: 0.0003
