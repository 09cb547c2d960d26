"""What a visitor would read in an article's Markdown, HTML and template tags."""
