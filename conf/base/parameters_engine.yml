# local or spark
engine: local

compute:
  memory_limit: 2GB  # for DuckDB, which spills to disk beyond it
  workers: null  # null is every core
  spark_master: local[*]
  spark_options: {}  # such as {spark.executor.memory: 8g}
