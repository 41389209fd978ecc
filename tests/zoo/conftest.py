"""Every test here has an empty cache, and all its downloads are sent to a server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote, unquote

import pooch
import pytest


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        url = unquote(self.path[1:])
        self.server.asked.append(url)
        if url not in self.server.files:
            self.send_error(404)
            return
        content = self.server.files[url]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.server.cut_off else content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Publisher) as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(autouse=True)
def web(server, monkeypatch, tmp_path):
    """Serves `web.files[url]` for any address that the zoo asks for, and lists those in `web.asked`."""
    server.files, server.asked, server.cut_off = {}, [], False
    download = pooch.HTTPDownloader.__call__

    def from_loopback(self, url, *arguments):
        return download(self, f"http://127.0.0.1:{server.server_port}/{quote(url, safe='')}", *arguments)

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", from_loopback)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AUTODV_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("AUTODV_DATA", raising=False)
    monkeypatch.delenv("AUTODV_ZOO", raising=False)
    monkeypatch.setattr("zoo.registry._registered", {})
    return server
