"""The client of the MCP tool that also delivers people's replies."""
