"""The MCP (Model Context Protocol) server, which offers gitmemory's commands to a model as tools."""
