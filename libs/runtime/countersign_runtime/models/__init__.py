"""The clients of Claude and of the local embedder."""
