"""The local stack that `countersign up` runs: real servers and services, on loopback."""
