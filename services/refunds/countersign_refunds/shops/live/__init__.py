"""What every connected shop shares: syncing, webhooks, fresh reads and sending once."""
