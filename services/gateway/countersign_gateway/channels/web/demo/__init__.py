"""What only demo mode has: customers that anyone may be, and things for them to try."""
