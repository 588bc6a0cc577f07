"""Each shop's export: which rows are one product, and how its categories are written."""
