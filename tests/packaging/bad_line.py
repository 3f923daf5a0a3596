"""A connection that fails part of the way, in front of a server on this machine."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def bad_line(port, budget, *, hangs=False):
    """Yields its own address, and an event that is set when `budget` bytes have come through.

    From then on it drops every connection or, with `hangs`, leaves them open and silent.
    """
    spent, over = threading.Event(), threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            nonlocal budget
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(OSError):
                server.sendall(self.request.recv(65_536))
                while budget and (data := server.recv(min(budget, 65_536))):
                    budget -= len(data)
                    self.request.sendall(data)
                if not budget:
                    spent.set()
                    over.wait(None if hangs else 0)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}", spent
        finally:
            over.set()
            relay.shutdown()
