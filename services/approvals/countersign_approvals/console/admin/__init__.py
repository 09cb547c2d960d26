"""The pages from which an admin runs the shop and the team."""
