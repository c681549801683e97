"""MCP, the Claude Code plugin, the clients' session hooks and Anthropic's memory tool."""
