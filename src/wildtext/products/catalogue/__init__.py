"""Reading a table as products, labels and a taxonomy."""
