sources:
  # A file, folder, glob or s3:// URL. Null is the generated sample.
  mentions: null
  # A ROR dump, OpenAlex institutions, Affiliations.txt or a table of ids and names.
  # Null is the Affiliations.txt in a MAG folder, or else the institutions that the mentions name.
  registry: null

ingest:
  format: null  # mag, openalex, table or lotinsts; null tells it from the files
  max_reject_share: 0.05
  unknown_ids: reject  # or keep: an id that the registry lacks becomes a class
  # For a table; null finds each by itself.
  text_column: null
  ids_column: null
  sheet: null
  encoding: null
  delimiter: null

sample:
  institutions: 400
  largest_class: 700
