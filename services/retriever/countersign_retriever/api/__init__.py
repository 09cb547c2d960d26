"""The routes of the internal port, by who may call them."""
