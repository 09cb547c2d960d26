"""The internal port: routes for the operator and for the other services."""
