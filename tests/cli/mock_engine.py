"""A GTP engine that passes, but for one misdeed: mock_engine.py MISDEED LOG.

It commits the misdeed at its first genmove, unless LOG shows that an earlier copy did. It writes
its process id, those of its children, and each command to LOG.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

misdeed, log_path = sys.argv[1], Path(sys.argv[2])
COMMANDS = "time_settings time_left final_status_list"


def log(line):
    with log_path.open("a") as file:
        file.write(line + "\n")


def reply(text):
    print(text + "\n", flush=True)


def misbehave(last_stone):
    log("misbehaved")
    if misdeed == "crash":
        log(f"pid {subprocess.Popen(['sleep', '600']).pid}")
        print("out of cheese", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if misdeed == "hang":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        log(f"pid {subprocess.Popen(['sleep', '600']).pid}")
        time.sleep(600)
    while misdeed in ("flood", "flood-stderr"):
        print("x" * 1000, file=sys.stderr if misdeed == "flood-stderr" else sys.stdout)
    answers = {
        "cheat": f"= {last_stone}",
        "babble": "= ]\\ Z99",
        "refuse": "? no",
        "resign": "= resign",
    }
    reply(answers[misdeed])


log(f"pid {os.getpid()}")
if misdeed == "chatty":
    reply("=== Mock ===")
last_stone = None
for line in sys.stdin:
    log(line.strip())
    command, *arguments = line.split()
    if misdeed == "chatty":
        print("thinking...\r")
        print("y" * 100_000, file=sys.stderr)
    if (
        command == "genmove"
        and misdeed not in ("none", "chatty")
        and "misbehaved" not in log_path.read_text()
    ):
        misbehave(last_stone)
        continue
    if command == "play":
        last_stone = arguments[1]
    answer = {"genmove": "pass", "list_commands": COMMANDS.replace(" ", "\n")}.get(command, "")
    print(f"= {answer}", end="\r\n\r\n" if misdeed == "chatty" else "\n\n", flush=True)
    if command == "quit":
        break
