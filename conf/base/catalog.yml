# Each stage's datasets are in catalog_<stage>.yml. ${globals:env} is sample, real or paper.

"{node}_workspace":
  type: wildtext.datasets.Workspace
  filepath: data/02_intermediate/${globals:env}/workspaces/{node}

# What a rerun of the cleaning rules did.
voted_history:
  type: wildtext.datasets.History
  of: voted

changes:
  type: wildtext.datasets.Report
  filepath: data/08_reporting/${globals:env}/changes.txt
  dataset: text.TextDataset
  optional: true
  show: true
