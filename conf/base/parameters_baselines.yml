# A list holds the values to try on the validation set, in every combination.

fasttext:
  epochs: 25
  learning_rate: 1.0
  width: 50
  loss: softmax  # or ns, with `negatives` sampled classes
  negatives: 5
  word_ngrams: 1
  character_ngrams: [0, 0]  # the shortest and longest; 0 is none
  buckets: 200000
  threads: 1  # more are faster, but no two runs are alike

scool:
  hits: 80
  all_words_weight: [1.0, 1.5]
  fuzzy_weight: [0.8, 1.0, 1.2]
  threshold: [0.6, 0.8, 0.9, 0.95, 1.0]

companydepot:
  hits: 100
  best_hits: 10
  nearest_hits: 2
  held_out: 1000
  trees: 50
  leaves: [15, 31, 63]
  accept_above: [0.0, -1.0, null]

bert:
  encoder: null  # a BERT's name on the Hub, or its folder; null is a tiny one with no download
  layers: null  # keep only the first so many
  pooling: mean

bert_classifier:
  q: 0.3  # for bert_rs and bert_rs_fp
  class_means: true  # likewise
  cosine_scale: 20.0
  imprint: 0  # start each class's vector at the mean of this many of its strings
  word_dropout: 0.0
  schedule:
    epochs: 6
    steps: null
    batch_size: 128
    accumulation: 1
    learning_rate: 0.003
    learning_rates: {head: 0.01}

further_pretraining:
  mask_rate: 0.15
  schedule:
    epochs: 1
    steps: null
    batch_size: 128
    accumulation: 1
    learning_rate: 0.001
