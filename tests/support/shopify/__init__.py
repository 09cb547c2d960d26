"""A stand-in for Shopify that runs each query against its published schema."""
