"""A loopback server that streams what Claude Code (Messages) and Codex (Responses) expect.

`script` is a list of replies, given in turn; the last is repeated. A reply is text, `Call` or
`Fault`.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_WORKSPACE_USER = {
    "email": None,
    "chatgpt_user_id": "user",
    "chatgpt_account_id": "account",
    "chatgpt_plan_type": "plus",
    "chatgpt_account_is_fedramp": False,
}


@dataclass
class Call:
    tool: str
    arguments: dict


@dataclass
class Fault:
    code: int
    error: dict
    headers: dict = field(default_factory=dict)


@dataclass
class Stopped:
    """Text that ends for a reason other than being whole."""

    text: str
    reason: str


@dataclass
class Request:
    path: str
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)


class ProgramApi:
    def __init__(self, *script):
        self.script = script
        self.requests = []
        self.refreshed = None  # the tokens that a refresh of a login gets

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path.endswith("/whoami"):
            return self._send(200, "application/json", json.dumps(_WORKSPACE_USER))
        return self._send(426 if self.headers["Upgrade"] else 404, "application/json", "{}")

    def do_CONNECT(self):
        """As the programs' proxy, it turns away whatever they would send to their makers."""
        self._send(403, "text/plain", "")

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode("utf-8", "replace")
        path = self.path.partition("?")[0]
        if path == "/oauth/token" and self.server.api.refreshed:
            return self._send(200, "application/json", json.dumps(self.server.api.refreshed))
        if not path.endswith(("/messages", "/responses")):
            return self._send(404, "application/json", "{}")
        api = self.server.api
        number = len(api.requests)
        request = Request(path, {key.lower(): value for key, value in self.headers.items()}, text)
        api.requests.append(request)
        reply = api.script[min(number, len(api.script) - 1)]
        if isinstance(reply, Fault):
            body = json.dumps({"type": "error", "error": reply.error})
            return self._send(reply.code, "application/json", body, reply.headers)
        events = _messages if path.endswith("/messages") else _responses
        stream = "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
            for event in events(reply, number, request.body["model"])
        )
        return self._send(200, "text/event-stream", stream)

    def _send(self, code, kind, text, headers=()):
        self.send_response(code)
        length = len(text.encode())
        for name, value in {
            "Content-Type": kind,
            "Content-Length": length,
            **dict(headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())


def _messages(reply, number, model):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": getattr(reply, "text", reply)}
        reason = getattr(reply, "reason", "end_turn")
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    usage = {"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]


def _responses(reply, number, model):
    if isinstance(reply, Call):
        item = {"call_id": f"call_{number}", "name": reply.tool}
        if isinstance(reply.arguments, str):
            item |= {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    else:
        content = [{"type": "output_text", "text": getattr(reply, "text", reply)}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 120, "output_tokens": 7, "total_tokens": 127}
    response = {"id": f"resp_{number}", "model": model}
    end = {"type": "response.completed", "response": {**response, "usage": usage}}
    if isinstance(reply, Stopped):
        details = {"incomplete_details": {"reason": reply.reason}}
        end = {"type": "response.incomplete", "response": {**response, **details}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        end,
    ]
