"""The checks behind `countersign doctor`."""
