"""What every service's ports have in common."""
