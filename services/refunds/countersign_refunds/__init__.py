"""Orders, the refund policy and payouts."""
