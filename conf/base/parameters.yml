# The same seed and input give the same output.
seed: 0
