"""Products, from JSON and from the CSV files that shops export."""
