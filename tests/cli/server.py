"""A running `keima serve`, and requests to it."""

import http.client
import json
from urllib.parse import urlsplit

from program import start, wait_for


class Server:
    def __init__(self, *flags):
        self.process = start("serve", "--port=0", "--json", "--device=cpu", "--seed=1", *flags)
        first_line = self.process.stdout.readline()
        assert first_line, self.process.communicate()
        self.url = json.loads(first_line)["url"]
        self.port = urlsplit(self.url).port
        self.folder = urlsplit(self.url).path.rstrip("/")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, path, body=None, **headers):
        """Gives the connection, with its reply unread."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET" if body is None else "POST", self.folder + path, body, headers)
        return connection

    def fetch(self, path, body=None, status=200, **headers):
        response = self.send(path, body, **headers).getresponse()
        text = response.read().decode()
        assert response.status == status, text
        return text

    def ask(self, route, body=None, status=200):
        return json.loads(self.fetch(f"/api/{route}", body, status))

    def wait_for_searches(self, count):
        wait_for(lambda: self.ask("server")["searches"] == count, self.process)
