"""The model that needs no key: its examples, its training and its cache."""
