"""From a message to typed commands. Only this folder reads what customers write."""
