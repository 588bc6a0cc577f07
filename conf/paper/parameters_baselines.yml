# The paper gives no settings for fastText or for further pretraining. It fine-tunes the BERTs as it
# does the character model.
fasttext:
  width: 100
  buckets: 2000000
  threads: 12

companydepot:
  held_out: 20000
  trees: 300

bert:
  encoder: google-bert/bert-base-uncased
  pooling: cls

bert_classifier:
  cosine_scale: null
  class_means: false
  imprint: 0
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

further_pretraining:
  schedule:
    steps: 70000
    batch_size: 32
    accumulation: 30
    learning_rate: 5.0e-5
    checkpoint_seconds: 900
