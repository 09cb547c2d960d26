"""The internal port's routes. Each channel has its own public ones."""
