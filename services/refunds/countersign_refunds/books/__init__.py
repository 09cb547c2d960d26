"""The facts about an order's requests and refunds, and what is derived from them. No I/O."""
