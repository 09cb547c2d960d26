"""Approvals, tickets and drafts as one queue, with its deadlines and figures."""
