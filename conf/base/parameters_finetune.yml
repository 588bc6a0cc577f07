classifier:
  q: 0.3  # the exponent of Eq. 1; 1 is no resampling
  cosine_scale: 20.0  # null is the paper's linear head
  class_means: true  # after training, each class's vector becomes the mean of its strings' features
  word_dropout: 0.0
  schedule:
    epochs: 6
    steps: null
    batch_size: 128
    accumulation: 1
    learning_rate: 0.001
    sparse_learning_rate: 0.01  # of the stem's n-grams
    learning_rates: {head: 0.005}

contrastive:
  start_from: classifier  # or pretrained, as in the paper
  q: 0.3
  margin: 2.0  # alpha in Eq. 2
  hard_positives: 4
  hard_negatives: 8
  unit_length: true
  anchors_per_class: 10
  neighbours: 1
  schedule:
    steps: 100
    batch_size: 16
    accumulation: 1
    learning_rate: 0.0001

# Every combination is tried on the validation set.
naive_bayes:
  smoothing: [1.0, 0.1, 0.01, 0.001, 0.0001, 0.00001]
  class_prior: [true, false]
