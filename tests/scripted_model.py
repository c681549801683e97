"""A model on loopback that follows a script, in the three clients' own protocols."""

import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50  # of each turn


class Say(NamedTuple):
    text: str


class Shell(NamedTuple):
    command: str


class Write(NamedTuple):
    path: str
    text: str


class Tool(NamedTuple):
    """One of our MCP server's."""

    name: str
    arguments: dict


class Call(NamedTuple):
    """Any tool, by the name that Anthropic's API has for it."""

    name: str
    arguments: dict


class Fail(NamedTuple):
    message: str


def claude_turn(request):
    return sum(each["role"] == "assistant" for each in request["messages"])


def claude_events(step, turn):
    match step:
        case Say(text):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        case Shell(command):
            name, given = "Bash", {"command": command}
        case Write(path, text):
            name, given = "Write", {"file_path": path, "content": text}
        case Tool(tool, given):
            name = f"mcp__gitmemory__{tool}"
        case Call(name, given):
            pass
    if not isinstance(step, Say):
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []}
    stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def claude_message(events):
    """The same reply, for a request that asks for no stream."""
    start, opening, delta, _, end, _ = events
    part = (
        {"text": delta["delta"]["text"]}
        if "text" in delta["delta"]
        else {"input": json.loads(delta["delta"]["partial_json"])}
    )
    usage = start["message"]["usage"] | end["usage"]
    return start["message"] | end["delta"] | {"content": [opening["content_block"] | part], "usage": usage}


def codex_turn(request):
    return sum(each.get("type") == "function_call" or each.get("role") == "assistant" for each in request["input"])


def codex_events(step, turn):
    call = {"type": "function_call", "call_id": f"call_{turn}", "name": "exec_command"}
    match step:
        case Say(text):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        case Shell(command):
            item = call | {"arguments": json.dumps({"cmd": command})}
        case Write(path, text):
            added = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
            item = call | {"arguments": json.dumps({"cmd": f"apply_patch <<{shlex.quote('END')}\n{patch}\nEND"})}
        case Tool(tool, given):
            item = call | {"namespace": "mcp__gitmemory", "name": tool, "arguments": json.dumps(given)}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    return [
        {"type": "response.created", "response": {"id": f"resp_{turn}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{turn}", "usage": usage}},
    ]


def gemini_turn(request):
    return sum(each.get("role") == "model" for each in request["contents"])


def gemini_events(step, turn):
    match step:
        case Say(text):
            part = {"text": text}
        case Shell(command):
            part = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
        case Write(path, text):
            part = {"functionCall": {"name": "write_file", "args": {"file_path": path, "content": text}}}
        case Tool(tool, given):
            part = {"functionCall": {"name": f"mcp_gitmemory_{tool}", "args": given}}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": sum(usage.values())}}]


PROTOCOLS = {
    "/v1/messages": (claude_turn, claude_events),
    "/v1/responses": (codex_turn, codex_events),
    ":streamGenerateContent": (gemini_turn, gemini_events),
}


class ScriptedModel(ThreadingHTTPServer):
    """A request gets the step after those that it holds already. `requests` are those that offered tools."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.steps, self.requests = f"http://127.0.0.1:{self.server_port}", [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def heard(self, number=-1):
        """All of one request, as text."""
        return json.dumps(self.requests[number], ensure_ascii=False)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = next((each for end, each in PROTOCOLS.items() if self.path.partition("?")[0].endswith(end)), None)
        if not protocol:
            return self._send(404, "application/json", "{}")
        turn, step = protocol[0](request), Say("An aside.")
        if "thread" in request:  # the server keeps the earlier turns, and the tools
            turn = len(self.server.requests)
        if request.get("tools") or "thread" in request:
            self.server.requests.append(request)
            step = self.server.steps[turn] if turn < len(self.server.steps) else Say("That was past the script.")
        if isinstance(step, Fail):
            error = {"type": "invalid_request_error", "code": 400, "message": step.message}
            return self._send(400, "application/json", json.dumps({"type": "error", "error": error}))
        if protocol[1] is claude_events and not request.get("stream"):
            return self._send(200, "application/json", json.dumps(claude_message(claude_events(step, turn))))
        events = (
            (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
            for each in protocol[1](step, turn)
        )
        return self._send(200, "text/event-stream", "".join(events))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
