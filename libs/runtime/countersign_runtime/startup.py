"""Starts a service from `python -m`. It imports nothing heavy itself."""

import gc
from importlib import import_module


def start(module: str) -> None:
    # Imports leave little garbage, and looking for it takes a fifth of their time.
    gc.disable()
    main = import_module(module).main
    gc.freeze()
    gc.enable()
    main()
