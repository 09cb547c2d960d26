"""Times a stack of its own, under the settings and the traffic that a shop has."""
