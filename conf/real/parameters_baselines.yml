fasttext:
  width: 100
  buckets: 500000

companydepot:
  held_out: 10000
  trees: 200

bert:
  encoder: google/bert_uncased_L-2_H-128_A-2
