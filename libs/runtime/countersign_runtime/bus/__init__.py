"""Events on NATS JetStream: sending, consuming, retrying and dead letters."""
