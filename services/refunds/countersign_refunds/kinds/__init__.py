"""Every kind of request, each with its rule and its wording. No I/O."""
