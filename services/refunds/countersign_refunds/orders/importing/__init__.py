"""Reads orders and products from the files that shops have. The command line runs these readers."""
