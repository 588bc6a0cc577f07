# text, label, split, subset
partition:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/partition

# text, label, is_open, subset
osc_test:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/osc_test

# left, right, same
osv_valid:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/osv_valid

# left, right, same
osv_test:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/osv_test

# text, ids, count, cleaned, split: the raw strings
examples:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/examples

table3:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/table3.csv
  dataset: pandas.CSVDataset

funnel:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/funnel.csv
  dataset: pandas.CSVDataset
  metadata: {scores: "corpus.{stage}.overall"}

# stage, rule, strings, reason, examples: what each rule takes out of the funnel
losses:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/losses.csv
  dataset: pandas.CSVDataset
  optional: true
