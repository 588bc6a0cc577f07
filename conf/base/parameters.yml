# The same seed and input give the same output.
seed: 0
# Seeds the models alone, so that the partition stays as it is. null is the same as `seed`.
training_seed: null
