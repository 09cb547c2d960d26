"""From a signed command to its result: what may go out, when, and who is told."""
