"""The secrets, settings and release step of a deployment in containers."""
