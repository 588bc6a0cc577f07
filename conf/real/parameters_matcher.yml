sources:
  public_sets:
    crossref_2024: $WILDTEXT_DATA/institutions/test/crossref_2024.json
    s2aff: $WILDTEXT_DATA/institutions/test/s2aff.csv
    multilingual: $WILDTEXT_DATA/institutions/test/multilingual.csv
    french: $WILDTEXT_DATA/institutions/test/french.csv

matcher:
  first_trees: 150
  second_trees: 300
  verifier_trees: 200
  folds: 3
  trials: 4
  held_out_strings: 10000
