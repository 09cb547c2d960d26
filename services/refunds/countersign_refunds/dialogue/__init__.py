"""Works out from a customer's message what they want of which order, and replies."""
