"""Flat arrays, and the loops over them that numba compiles."""
