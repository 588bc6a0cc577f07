# The character BERT, tiny for the sample. The stem and mean pooling are not in the paper.
char_bert:
  layers: 1
  width: 64
  heads: 2
  feed_forward: 128
  dropout: 0.0
  word_positions: true
  pooling: mean  # or cls
  stem:  # null reads bare characters
    ngrams: [3, 5]
    buckets: 16384
    stride: 4

pretraining:
  strings: train  # or all the raw strings, as in the paper, which lets the model see its test strings
  mask_rate: 0.15
  # Every schedule takes the fields of wildtext.common.training.schedule.Schedule.
  schedule:
    epochs: 1
    steps: null  # when set, it replaces epochs
    batch_size: 128
    accumulation: 1
    learning_rate: 0.001
