"""`make load`: how the product holds up with much data, many listeners and a slow model."""

import json
import sys

from tests.load import growth, shop_sync, slow_model

PARTS = {"growth": growth.run, "shop_sync": shop_sync.run, "slow_model": slow_model.run}

for name in sys.argv[1:] or PARTS:
    for what, figures in PARTS[name]():
        print(what, json.dumps(figures), flush=True)
