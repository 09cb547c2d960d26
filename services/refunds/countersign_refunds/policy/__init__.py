"""The written policy, and the public article that is made from it. No I/O."""
