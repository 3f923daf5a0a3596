"""A stand-in for the Hugging Face hub on this machine, serving one checkpoint folder."""

import hashlib
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = "0123456789" * 4


@contextmanager
def hub(folder, monkeypatch, hub_id="someone/tiny"):
    """Yields the list of paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, body = 200, b""
            if self.path.startswith(f"/api/models/{hub_id}"):
                files = [{"rfilename": path.name} for path in folder.iterdir()]
                body = json.dumps({"id": hub_id, "sha": REVISION, "siblings": files}).encode()
            elif self.path.startswith(f"/{hub_id}/resolve/{REVISION}/"):
                body = (folder / self.path.rpartition("/")[2]).read_bytes()
            else:
                status = 404
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        try:
            yield asked
        finally:
            server.shutdown()


@contextmanager
def no_network(monkeypatch):
    """The hub's address leads to a port of our own on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield
