product_files:
  type: wildtext.datasets.Source
  parameter: sources.products

glove_file:
  type: wildtext.datasets.Source
  parameter: sources.glove

product_titles:
  type: wildtext.datasets.Parquet
  filepath: data/03_primary/${globals:env}/product_titles

# dataset, title, category, random_test, grouped_test
product_splits:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/product_splits

# dataset, split, noise, rate, seed, and the training rows' true and given classes
product_noises:
  type: wildtext.datasets.Parquet
  filepath: data/05_model_input/${globals:env}/product_noises

# A row for each cell, with the test rows' true and predicted classes
product_predictions:
  type: wildtext.datasets.Parquet
  filepath: data/07_model_output/${globals:env}/product_predictions

# Each finished training and embedding, by its fingerprint. It is safe to delete.
product_store:
  type: wildtext.datasets.Workspace
  filepath: data/07_model_output/${globals:env}/product_store
  keep: true

product_cells:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/product_cells.csv
  dataset: pandas.CSVDataset

product_scores:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/product_scores.csv
  dataset: pandas.CSVDataset
  metadata: {scores: true}

product_sets:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/product_sets.csv
  dataset: pandas.CSVDataset

product_class_noise:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/product_class_noise.csv
  dataset: pandas.CSVDataset

product_results:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/product_results.csv
  dataset: pandas.CSVDataset

claims_product_noise:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/claims_product_noise.csv
  dataset: pandas.CSVDataset

product_summary:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/product_summary.txt
  dataset: text.TextDataset
  show: true

product_report:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/product_report.html
  dataset: text.TextDataset
