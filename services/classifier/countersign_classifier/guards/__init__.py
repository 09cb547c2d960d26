"""What is settled before any model reads a message."""
