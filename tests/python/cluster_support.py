"""Starts Ray nodes and the cluster command as a user does, and watches their processes."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ROOT / "build/python"
MARK = "KEIMA_TEST_MARK"


def has_ray():
    return "KEIMA_RAY" in os.environ or find_spec("ray") is not None


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Started:
    """A command, and all that descends from it, which is known by a mark in its environment."""

    def __init__(self, words, folder, variables, packages=PACKAGES):
        self._mark = secrets.token_hex(8)
        self.scratch = folder / self._mark
        self.scratch.mkdir()
        self._out, self._errors = folder / f"{self._mark}.out", folder / f"{self._mark}.errors"
        search_path = filter(None, [str(packages), os.environ.get("KEIMA_RAY")])
        environment = os.environ | variables
        environment |= {
            MARK: self._mark,
            "PYTHONPATH": os.pathsep.join(search_path),
            "TMPDIR": str(self.scratch),
            "RAY_TMPDIR": str(folder),
        }
        # Ray has too many modules to compile in each of its processes.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with self._out.open("w") as out, self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                list(map(str, words)),
                env=environment,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                start_new_session=True,
            )

    def stdout(self):
        return self._out.read_text()

    def stderr(self):
        return self._errors.read_text()

    def wait_for(self, condition, what):
        def check():
            is_running = self.process.poll() is None
            result = condition()
            assert result or is_running, f"it ended before {what}"
            return result

        try:
            return wait_until(check, what)
        except AssertionError:
            print(self.stderr())
            raise

    def wait_to_say(self, text, times=1):
        self.wait_for(lambda: self.stderr().count(text) >= times, repr(text))

    def status(self):
        return self.process.wait(timeout=180)

    def processes(self, word=""):
        """The command line of each that is alive and has that word, by process id."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"{MARK}={self._mark}".encode() in (entry / "environ").read_bytes():
                    words = (entry / "cmdline").read_text().replace("\0", " ")
                    if word in words:
                        found[int(entry.name)] = words
        return found

    def send_to_all(self, number):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill(self):
        wait_until(lambda: self.send_to_all(signal.SIGKILL) or not self.processes(), "their end")
        self.process.wait()


class Lab:
    """Ends whatever it started."""

    def __init__(self):
        # Ray's sockets go here, and their paths must be short.
        self._folder = Path(tempfile.mkdtemp(prefix="kc", dir="/tmp"))
        self._started = []
        self._variables = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_USAGE_STATS_ENABLED": "0",
            # Other tests' load and memory must neither starve nor kill a worker.
            "RAY_worker_niceness": "0",
            "RAY_memory_monitor_refresh_ms": "0",
            # Keeps the environment, and so the mark, readable once Ray has renamed a process.
            "SPT_NOENV": "1",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for started in reversed(self._started):
            started.kill()
        shutil.rmtree(self._folder)

    def start(self, *words, variables=(), **options):
        variables = self._variables | dict(variables)
        self._started.append(Started(words, self._folder, variables, **options))
        return self._started[-1]

    def driver(self, *flags):
        # These nodes know themselves as 127.0.0.1. With no address, the command must see to that.
        loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"} if "--address" in flags else {}
        return self.start(sys.executable, "-m", "keima.cluster", *flags, variables=loopback)

    def head(self, cores):
        """Gives the node and its address."""
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        node = self.node(None, cores, "--head", f"--port={port}", "--include-dashboard=false")
        node.wait_for(lambda: "Ray runtime started" in node.stdout(), "Ray's start")
        return node, f"127.0.0.1:{port}"

    def node(self, address, cores, *flags, **options):
        return self.start(
            *[sys.executable, "-u", Path(__file__).with_name("ray_node.py"), "start", "--block"],
            *([f"--address={address}"] if address else []),
            *[f"--num-cpus={cores}", "--num-gpus=0", '--resources={"TPU": 0}'],
            *["--object-store-memory=100000000", "--disable-usage-stats"],
            *["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"],
            *flags,
            **options,
        )
