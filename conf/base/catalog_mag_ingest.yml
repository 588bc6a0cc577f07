raw_mentions:
  type: wildtext.datasets.Source
  parameter: sources.mentions

raw_registry:
  type: wildtext.datasets.Source
  parameter: sources.registry

sample_dump:
  type: wildtext.datasets.Folder
  filepath: data/01_raw/${globals:env}/sample_dump

# One record for each class, with its names and place
registry:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/registry

# id, label, name: the class that each id belongs to
institutions:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/institutions

# text, id, count
mentions:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/mentions

# text, ids, count: the strings that name several institutions, or none
multi_mentions:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/multi_mentions

# role, text, other, label, flag: empty unless the source is the LoT-insts release
given_splits:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/given_splits

# file, reason, text, ids, count
rejects:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/rejects

# outcome, rows
ingest_summary:
  type: wildtext.datasets.Parquet
  filepath: data/02_intermediate/${globals:env}/ingest_summary
