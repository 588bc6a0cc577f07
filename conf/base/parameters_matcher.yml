sources:
  # Labelled tables, by name, on which the everyday matcher is scored.
  public_sets: null

matcher:
  first_trees: 10
  second_trees: 30
  verifier_trees: 15
  folds: 2
  trials: 1
  held_out_strings: 600
