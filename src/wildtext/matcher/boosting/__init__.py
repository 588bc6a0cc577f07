"""Gradient-boosted trees: their arrays, out-of-fold fitting and calibration."""
