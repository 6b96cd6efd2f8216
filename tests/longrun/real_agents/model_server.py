"""A scripted model on 127.0.0.1, which speaks to codex and to claude, and runs one command.

    unshare --net python model_server.py SCRIPT.json COMMAND...

The script is a list of replies, one for each request, and its last reply repeats:
{"shell": COMMAND}, {"write": [PATH, TEXT]}, {"say": TEXT}, or {"status": 429, "error": {...}}.
Requests are saved beside the script.
"""

import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8471
FRESH, CACHED, OUTPUT = 100, 40, 7  # The tokens of every reply.


def codex_events(reply, number):
    if "say" in reply:
        text = {"type": "output_text", "text": reply["say"]}
        item = {"type": "message", "role": "assistant", "content": [text]}
    else:
        command = reply.get("shell") or patch(*reply["write"])
        arguments = json.dumps({"cmd": command, "login": False, "yield_time_ms": 30000})
        item = {"type": "function_call", "name": "exec_command", "arguments": arguments}
        item["call_id"] = f"call_{number}"
    usage = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    yield {"type": "response.created", "response": {"id": f"r{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}}


def patch(path, text):
    added = "".join(f"+{line}\n" for line in text.splitlines())
    return f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\nEND"


def claude_events(reply, number):
    if "say" in reply:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply["say"]}
    else:
        if "shell" in reply:
            name, given = "Bash", {"command": reply["shell"]}
        else:
            name, given = "Write", dict(zip(("file_path", "content"), reply["write"], strict=True))
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": OUTPUT}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "content": []}
    stop = {"stop_reason": "end_turn" if "say" in reply else "tool_use"}
    yield {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speakers = {"/v1/responses": codex_events, "/v1/messages": claude_events}
        if not (events := speakers.get(self.path.partition("?")[0])):
            return self.send_error(404)
        script, requests = self.server.script, self.server.requests
        reply = script[min(len(requests), len(script) - 1)]
        requests.append(request)
        self.send_response(reply.get("status", 200))
        for name, value in reply.get("headers", {}).items():
            self.send_header(name, value)
        if "status" in reply:
            kind, body = "application/json", json.dumps({"type": "error", "error": reply["error"]})
        else:
            sent = events(reply, len(requests))
            kind = "text/event-stream"
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in sent)
        self.send_header("Content-Type", kind)
        self.end_headers()
        return self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def main(script, *command):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("a real agent may run only in a network namespace that has nothing but loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.script, server.requests = json.loads(Path(script).read_text()), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # Only `ip` needed the namespace's capabilities, and codex's sandbox refuses them.
    code = subprocess.run(["setpriv", "--inh-caps=-all", *command]).returncode
    Path(script).with_name("requests.json").write_text(json.dumps(server.requests))
    sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
