"""The command line, the hooks and the MCP server: the only code that prints or exits."""
