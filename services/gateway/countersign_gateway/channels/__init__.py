"""The ways by which customers write in. Each is a folder here, and a row in `registry`."""
