# text, label, count, component, kept
components:
  type: wildtext.datasets.Parquet
  filepath: data/04_feature/${globals:env}/components

figure2:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/figure2.png
  dataset: matplotlib.MatplotlibDataset
