"""A service like OpenAI's on loopback, which fails now and then."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = 0
"""In place of a status: the connection closes with no answer."""


class Service(ThreadingHTTPServer):
    """Answers with `reply(messages)`, but fails at the requests that `failures` has, by number."""

    request_queue_size = 64

    def __init__(self, reply, failures):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply, self.failures = reply, failures
        self.statuses, self.lock = Counter(), threading.Lock()

    def next_status(self):
        with self.lock:
            status = self.failures.get(self.statuses.total(), 200)
            self.statuses[status] += 1
        return status


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if (status := self.server.next_status()) == HANG_UP:
            return
        body = self.completion(request) if status == 200 else {"error": {"message": "Not now."}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def completion(self, request):
        message = {"role": "assistant", "content": self.server.reply(request["messages"])}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        about = {"id": "0", "object": "chat.completion", "created": 0, "model": request["model"]}
        return about | {"choices": [choice], "usage": usage}

    def log_message(self, *_):
        pass


@contextmanager
def serving(reply, failures):
    with Service(reply, failures) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
