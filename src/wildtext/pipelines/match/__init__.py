"""Label a Parquet data set of any size with the matcher."""
