"""The MCP server: its tools, the protocol around them, and the pages that keep an answer short enough to be shown."""
