"""The events that Countersign's services exchange, and who may publish each."""
