partition:
  open_share: 0.1  # the paper's 0.02 would leave the sample 8 open classes
  test_share: 0.02
  valid_share: 0.02
  few_below: 5
  many_above: 20

verification:
  max_pairs: 10000
