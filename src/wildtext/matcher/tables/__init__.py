"""Users' tables in and out: the added columns, corrections, and scores against labels."""
