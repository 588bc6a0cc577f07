"""The study of product titles with noisy labels."""
