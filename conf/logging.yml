version: 1
disable_existing_loggers: false

handlers:
  console:
    class: logging.StreamHandler
    stream: ext://sys.stderr

loggers:
  wildtext: {level: INFO}
  kedro: {level: WARNING}  # INFO adds a line for each load and save
  # These two would repeat a failure's cause, which is printed last, in one line.
  kedro.pipeline.node: {level: CRITICAL}
  kedro.runner: {level: ERROR}

root:
  handlers: [console]
