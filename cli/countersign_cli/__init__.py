"""The `countersign` command, and the local stack that it runs."""
