sources:
  mentions: data/01_raw/public_corpus.parquet
  registry: null  # the classes are the ROR ids that the strings name
  public_sets: null
  products: {pricerunner: null, flipkart: null}
