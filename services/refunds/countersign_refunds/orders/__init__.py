"""Orders as the shop describes them, and the files that they come in."""
