"""A web server on loopback that stands in for KataGo's, and that can misbehave as theirs might."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    """Answers every path with `body`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.body = b""
        self.status = 200
        self.resumes = True
        self.states_length = True
        self.cut_at = None
        self.pause_at = None
        self.go_on = threading.Event()
        self.requests = []
        """The path of each, and the first byte that it asked for."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *details):
        self.go_on.set()
        self.shutdown()
        super().__exit__(*details)

    def offsets(self):
        return [offset for _, offset in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, size = self.server, len(self.server.body)
        offset = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        mirror.requests.append((self.path, offset))
        if self.path.startswith("/moved/"):
            return self.start(302, {"Location": self.path.removeprefix("/moved")})
        if mirror.status != 200:
            return self.start(mirror.status, {})
        if not mirror.resumes:
            offset = 0
        if offset and offset >= size:
            return self.start(416, {"Content-Range": f"bytes */{size}"})

        headers = {"Content-Length": size - offset} if mirror.states_length else {}
        if offset:
            headers["Content-Range"] = f"bytes {offset}-{size - 1}/{size}"
        self.start(206 if offset else 200, headers)
        with suppress(ConnectionError):
            if mirror.pause_at:
                self.wfile.write(mirror.body[offset : mirror.pause_at])
                offset = mirror.pause_at
                mirror.go_on.wait()
            self.wfile.write(mirror.body[offset : mirror.cut_at])
        return None

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
