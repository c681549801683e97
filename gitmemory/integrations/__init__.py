"""Connect gitmemory to agent software: MCP, the Claude Code plugin, clients' hooks and Anthropic's memory tool."""
