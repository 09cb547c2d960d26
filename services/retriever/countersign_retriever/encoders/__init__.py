"""The two larger local models behind the second opinion."""
