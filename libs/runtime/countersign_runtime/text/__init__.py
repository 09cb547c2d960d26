"""Reading text from outside: files, phrases, and attempts to instruct a model."""
