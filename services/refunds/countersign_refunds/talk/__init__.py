"""Works out what a customer means from their words and their own orders. No I/O."""
