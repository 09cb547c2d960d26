"""Where customers talk to Countersign: identity, conversations and transcripts."""
