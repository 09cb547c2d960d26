"""The chat in a Shopify theme."""
