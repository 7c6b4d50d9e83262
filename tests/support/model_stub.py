"""A scripted model behind OpenAI's chat completions API, on loopback. Real clients and agent loops talk to it."""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_PLUGIN = "graph-"
"""What Semantic Kernel puts before a tool's name."""
_ids = count()


@dataclass
class Call:
    """The model calls a tool. Arguments that are text are sent as they are, valid JSON or not."""

    name: str
    arguments: dict | str = field(default_factory=dict)


@dataclass
class Failure:
    status: int
    message: str


@dataclass
class Stall:
    """The model streams this text, and goes on only once `resume` is set."""

    text: str
    resume: threading.Event = field(default_factory=threading.Event)


class Request(dict):
    @property
    def offered(self):
        """The declaration of each tool, by name."""
        return {each["function"]["name"].removeprefix(_PLUGIN): each["function"] for each in self.get("tools") or ()}

    def said(self, role):
        contents = [message.get("content") or "" for message in self["messages"] if message["role"] == role]
        return [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in contents]


class ModelStub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.steps = [], deque()

    def will(self, *steps):
        """Each step answers one request: text, a Call, a list of Calls, a Failure, a Stall, or a function from the
        request to one of these. After the last, the model says "Done."."""
        self.requests, self.steps = [], deque(steps)

    @property
    def results(self):
        """What the model has been told by tools."""
        return self.requests[-1].said("tool")


@contextmanager
def running_model():
    with ModelStub() as stub:
        threading.Thread(target=stub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield stub
        finally:
            stub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        request.authorization = self.headers["Authorization"]
        self.server.requests.append(request)
        step = self.server.steps.popleft() if self.server.steps else "Done."
        step = step(request) if callable(step) else step
        with suppress(ConnectionError):  # the client may have been interrupted
            if isinstance(step, Failure):
                self._send_json({"error": {"message": step.message}}, step.status)
            elif request.get("stream"):
                self._stream(step, request)
            else:
                message, reason = _message(step, request)
                self._send_json(_envelope("chat.completion", message=message, finish_reason=reason))

    def log_message(self, *_):
        pass

    def _start(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def _send_json(self, body, status=200):
        self._start(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, step, request):
        def send(delta, reason=None):
            chunk = _envelope("chat.completion.chunk", delta=delta, finish_reason=reason)
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        self._start(200, "text/event-stream")
        if isinstance(step, Stall):
            send({"role": "assistant", "content": step.text})
            step.resume.wait(60)
            step = " Done."
        message, reason = _message(step, request)
        send(message)
        send({}, reason)
        self.wfile.write(b"data: [DONE]\n\n")


def _message(step, request):
    if isinstance(step, str):
        return {"role": "assistant", "content": step}, "stop"
    prefix = _PLUGIN if any(each["name"].startswith(_PLUGIN) for each in request.offered.values()) else ""
    calls = [
        {
            "index": index,
            "id": f"call_{next(_ids)}",
            "type": "function",
            "function": {
                "name": prefix + call.name,
                "arguments": call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments),
            },
        }
        for index, call in enumerate(step if isinstance(step, list) else [step])
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"


def _envelope(kind, **choice):
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    choices = [{"index": 0, **choice}]
    return {
        "id": f"r{next(_ids)}",
        "object": kind,
        "created": 1,
        "model": "gpt-4o-2024-08-06",
        "choices": choices,
        "usage": usage,
    }
