"""The reranker's two local models, which CTranslate2 runs with 8-bit weights."""
