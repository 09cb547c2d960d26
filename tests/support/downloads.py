WHERE_DOWNLOADS_ARE = (
    "COUNTERSIGN_CACHE_DIR",
    "COUNTERSIGN_CONDA_CHANNEL",
    "COUNTERSIGN_EMBEDDING_FOLDER",
    "COUNTERSIGN_SECOND_OPINION_FOLDER",
)
"""The only settings of a developer's that reach what is tested."""
