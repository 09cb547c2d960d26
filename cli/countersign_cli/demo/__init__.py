"""Bramble & Hearth, the demo shop: home goods, home services and a care plan."""

CUSTOMER = "maya@example.com"
