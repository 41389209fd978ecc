"""Every test here has an empty cache, and all its downloads are sent to a server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

import pytest
from requests.adapters import HTTPAdapter


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        url = unquote(self.path[1:])
        self.server.asked.append(url)
        fault = self.server.faults[url].pop(0) if self.server.faults.get(url) else None
        content = self.server.files.get(url, b"")
        if self.headers["User-Agent"].startswith("python-"):
            fault = 403, {}
        if fault == "hang up":
            return
        status, headers = fault if isinstance(fault, tuple) else (200 if url in self.server.files else 404, {})
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut off" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(autouse=True)
def web(server, monkeypatch, tmp_path):
    """Serves `web.files[url]` for any address that the zoo asks for, and lists those in `web.asked`.

    `web.faults[url]` lists what happens first: "cut off", "hang up", or a status and headers. As Zenodo does, the
    server refuses Python's default User-Agent. Pauses are not waited for, but listed in `web.pauses`.
    """
    server.files, server.faults, server.asked, server.pauses = {}, {}, [], []
    send = HTTPAdapter.send

    def to_loopback(self, request, **options):
        request = request.copy()
        request.url = f"http://127.0.0.1:{server.server_port}/{quote(request.url, safe='')}"
        return send(self, request, **options | {"proxies": {}})

    monkeypatch.setattr(HTTPAdapter, "send", to_loopback)
    monkeypatch.setattr("zoo.download.sleep", server.pauses.append)
    monkeypatch.setenv("AUTODV_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("AUTODV_DATA", raising=False)
    monkeypatch.delenv("AUTODV_ZOO", raising=False)
    monkeypatch.setattr("zoo.registry._registered", {})
    return server
