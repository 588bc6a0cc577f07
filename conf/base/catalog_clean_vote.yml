# text, id, count, cleaned, dropped_by
cleaned_mentions:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/cleaned_mentions

# text, ids, count, cleaned, dropped_by
cleaned_multi_mentions:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/cleaned_multi_mentions

# role, text, other, label, flag
cleaned_given_splits:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/cleaned_given_splits

# The cleaning rules that rewrite a string, which every model of this corpus applies
rewriting_rules:
  type: wildtext.datasets.File
  filepath: data/02_intermediate/${globals:env}/rewriting_rules.json
  dataset: json.JSONDataset
  optional: true

# text, label, count, confidence, top_confidence
votes:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/votes

# text, label, count, suspicion, suggested_label
label_issues:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/label_issues
  optional: true

# text, label, count, confidence
voted:
  type: wildtext.datasets.Parquet
  filepath: data/03_primary/${globals:env}/voted

# text, label, count, rule
dropped:
  type: wildtext.datasets.Parquet
  filepath: data/03_primary/${globals:env}/dropped
