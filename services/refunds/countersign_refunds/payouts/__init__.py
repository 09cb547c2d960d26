"""From a signed command to money sent, once."""
