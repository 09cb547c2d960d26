"""All that waits for a person, and the only signer of refunds."""
