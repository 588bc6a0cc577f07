matcher:
  first_trees: 300
  second_trees: 600
  verifier_trees: 300
  folds: 3
  held_out_strings: 40000
  trials: 2
