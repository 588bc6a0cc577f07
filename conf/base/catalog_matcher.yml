matcher:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/matcher
  model: wildtext.matcher.matcher.Matcher

matcher_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/matcher_classifier
  model: wildtext.matcher.classifier.MatcherClassifier

matcher_strings_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/matcher_strings
  model: wildtext.matcher.classifier.MatcherClassifier

public_set_files:
  type: wildtext.datasets.Source
  parameter: sources.public_sets

public_sets:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/public_sets.csv
  dataset: pandas.CSVDataset
  metadata: {scores: "public.everyday_matcher.{set}"}
