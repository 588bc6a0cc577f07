sources:
  mentions: $WILDTEXT_DATA/institutions/train.parquet
  registry: $WILDTEXT_DATA/institutions/ror-data.zip
