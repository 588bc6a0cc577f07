# Sized for 2 cores.
char_bert:
  layers: 1
  width: 128
  heads: 4
  feed_forward: 256
  stem:
    buckets: 131072
    stride: 8
