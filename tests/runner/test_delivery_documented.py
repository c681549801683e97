"""The deliveries in examples/deliveries.toml, against a local server."""

import html
import http.server
import json
import shutil
import threading
import tomllib
from urllib.parse import parse_qs

import pytest
from support import ROOT


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize(("name", "limit"), [("slack", 40_000), ("telegram", 4096)])
def test_the_documented_deliveries_against_a_stand_in(repo, monkeypatch, name, limit):
    received, refusals = [], [429]

    class StandIn(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            text = json.loads(body)["text"] if name == "slack" else parse_qs(body.removeprefix("chat_id=7&"))["text"][0]
            fits = text.strip() and len(text.encode("utf-16-le")) <= 2 * limit
            status = refusals.pop() if refusals else 200 if fits else 400
            received.extend([text] if status == 200 else [])
            self.send_response(status)
            self.end_headers()

    server = http.server.HTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    documented = (ROOT / "examples/deliveries.toml").read_text()
    assert name in tomllib.loads(documented)["deliveries"]
    repo.configure(documented.replace("https://api.telegram.org", address))
    for variable, value in {
        "SLACK_WEBHOOK": address,
        "TELEGRAM_TOKEN": "t",
        "TELEGRAM_CHAT": "7",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(variable, value)
    text = '"a" <!here> & b\n' * 300 + "🙂" * 4100 + "&" * 8100
    repo.save({"answer.txt": text, "subprocess.py": "raise SystemExit('the agent wrote this')"})
    assert repo.memory.run(["cat", "answer.txt"], deliver=name).notes == []
    assert "".join(received) == (html.escape(text, False) if name == "slack" else text)
    refusals.append(400)
    assert "400" in repo.memory.run(["cat", "answer.txt"], deliver=name).notes[0]
    server.shutdown()
    server.server_close()
