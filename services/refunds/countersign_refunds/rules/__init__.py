"""What an order is owed. Pure functions: everything, time included, is an argument."""
