# Sized for 2 cores.
char_bert:
  layers: 1
  width: 128
  heads: 4
  feed_forward: 256
  stem:
    ngrams: [3, 5, 8]
    buckets: 262144
    stride: 16
