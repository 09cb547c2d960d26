"""A real OIDC provider for the tests."""
