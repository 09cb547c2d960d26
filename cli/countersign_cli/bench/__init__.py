"""Times the product against the least that its architecture could cost, on one machine."""
