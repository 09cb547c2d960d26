"""Opens requests, assesses them again when their order changes, and replays them."""
