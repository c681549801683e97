"""A client for the MCP server's process."""

import json


class Server:
    """Spoken to line by line, so that no client library tidies what goes in or out."""

    def __init__(self, process):
        self.process = process
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, fails=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        (content,) = result["content"]
        assert result["isError"] == fails, content["text"][:500]
        assert len(content["text"].encode("utf-16-le")) <= 2 * 50_000 and "structuredContent" not in result
        return content["text"]

    def pages(self, tool, **arguments):
        pages = [json.loads(self.call(tool, **arguments))]
        for page in range(2, pages[0]["pages"] + 1):
            assert f"page={page}" in pages[-1]["more"]
            pages.append(json.loads(self.call(tool, page=page, **arguments)))
        assert "last page" in pages[-1]["more"]
        return pages

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["tools"]}
