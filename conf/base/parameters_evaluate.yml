evaluation:
  resamples: 1000     # for each bootstrap interval
  mistakes_shown: 4   # in the report, for each model and subset of the validation set
