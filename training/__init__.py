"""Teaches the reranker's models about help centers. See docs/answers.md."""
