import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from grnray.runtime.cluster import jobs

PIECE = 2**20


class SlowDashboard(BaseHTTPRequestHandler):
    def do_PUT(self):
        for _ in range(int(self.headers["Content-Length"]) // PIECE):
            self.server.received += len(self.rfile.read(PIECE))
            time.sleep(0.02)
        self.send_response(200)
        self.end_headers()


def test_an_upload_may_outlast_every_timeout_while_it_moves(monkeypatch):
    monkeypatch.setattr(jobs, "_CONNECT_SECONDS", 0.7)
    monkeypatch.setattr(jobs, "_SILENT_SECONDS", 0.7)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), SlowDashboard) as server:
        server.received = 0
        threading.Thread(target=server.handle_request, daemon=True).start()
        client = object.__new__(jobs._Client)  # without the handshake
        client._address = f"http://127.0.0.1:{server.server_port}"
        client._cookies, client._headers, client._verify = None, {}, True
        assert client._do_request("PUT", "/api/packages", data=bytes(60 * PIECE)).ok
    assert server.received == 60 * PIECE
