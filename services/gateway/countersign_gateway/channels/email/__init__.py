"""A support mailbox, over IMAP and SMTP."""
