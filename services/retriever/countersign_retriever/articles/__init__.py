"""What an article is, how files become articles, and how articles become passages."""
