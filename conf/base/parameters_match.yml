sources:
  match_input: null  # Parquet: a file, folder, glob or s3:// URL
  match_model: null  # a folder from `wildtext index`; null is the one from `wildtext fetch ror`

match:
  column: null  # null takes a usual name, or the only text column
  min_confidence: null
  part_rows: 100000
