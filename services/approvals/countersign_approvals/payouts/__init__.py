"""What becomes of an approval, and the admin's brakes on it."""
