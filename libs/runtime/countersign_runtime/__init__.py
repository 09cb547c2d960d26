"""What every Countersign service needs once: bus, outbox, inbox, settings and telemetry."""
