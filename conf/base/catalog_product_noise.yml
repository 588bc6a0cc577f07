product_files:
  type: wildtext.datasets.Source
  parameter: sources.products

glove_file:
  type: wildtext.datasets.Source
  parameter: sources.glove

product_titles:
  type: wildtext.datasets.Parquet
  filepath: data/03_primary/${globals:env}/product_titles

# Finished cells, noise and embeddings. Delete it to run every cell again.
product_store:
  type: wildtext.datasets.Workspace
  filepath: data/07_model_output/${globals:env}/product_store
  keep: true

product_cells:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/product_cells.csv
  dataset: pandas.CSVDataset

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

product_summary:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/product_summary.txt
  dataset: text.TextDataset
  show: true

product_report:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/product_report.html
  dataset: text.TextDataset
