# Optional, so that the reports cover whichever of `lotinsts` and `baselines` have been run.
"{model}_scores":
  type: wildtext.datasets.ModelScores
  filepath: data/07_model_output/${globals:env}/{model}_scores.json
  optional: true

"{model}_predictions":
  type: wildtext.datasets.Parquet
  filepath: data/07_model_output/${globals:env}/{model}_predictions
  # Reports go into `evaluate`, so kedro viz would take any earlier layer out of it for a cycle.
  metadata: {kedro-viz: {layer: reporting}}

results:
  type: wildtext.datasets.File
  filepath: data/07_model_output/${globals:env}/results.json
  dataset: json.JSONDataset

metrics:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/metrics.csv
  dataset: pandas.CSVDataset
  metadata: {kedro-viz: {preview_args: {nrows: 200}}}

comparison:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/comparison.csv
  dataset: pandas.CSVDataset
  metadata: {kedro-viz: {preview_args: {nrows: 200}}}

# text, split, found_in: the held-out strings that no model is scored on
leaks:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/leaks.csv
  dataset: pandas.CSVDataset

claims_lotinsts:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/claims_lotinsts.csv
  dataset: pandas.CSVDataset

summary:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/summary.txt
  dataset: text.TextDataset
  show: true

figure3:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/figure3.png
  dataset: {type: matplotlib.MatplotlibDataset, save_args: {dpi: 130}}

figure6:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/figure6.png
  dataset: {type: matplotlib.MatplotlibDataset, save_args: {dpi: 130}}

report:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/report.html
  dataset: text.TextDataset
