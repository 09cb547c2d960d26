"""The HTTP edge: the only code in this service that knows status codes."""
