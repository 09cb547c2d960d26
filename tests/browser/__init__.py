"""A package, so that Chromium and the demo stack stop when its last test ends."""
