"""Photos that customers attach to a conversation."""
