sources:
  # Labelled tables, by name, on which the everyday matcher is scored.
  public_sets: null

matcher:
  first_trees: 40
  second_trees: 100
  verifier_trees: 60
  folds: 3
  trials: 1
  held_out_strings: 10000
