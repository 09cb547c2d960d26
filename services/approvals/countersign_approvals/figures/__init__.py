"""The figures behind the dashboard and `countersign stats`, and the list behind each figure."""
