"""The index that replicas share. Its client is large, so it is imported only when it is used."""
