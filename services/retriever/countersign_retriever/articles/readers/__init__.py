"""Turns files into articles. The command line imports this, so it loads no model or database."""
