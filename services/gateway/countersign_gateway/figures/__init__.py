"""How conversations have gone. All of it is derived when it is read, so no turn pays for it."""
