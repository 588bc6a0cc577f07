match_input:
  type: wildtext.datasets.Source
  parameter: sources.match_input

match_model:
  type: wildtext.datasets.Source
  parameter: sources.match_model

# The input's columns, then status, matches, candidates
matched:
  type: wildtext.datasets.Parquet
  filepath: data/07_model_output/${globals:env}/matched
