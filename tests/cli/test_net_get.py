"""`net get`, against a server on loopback. Every call gives --source, to stay on this machine."""

import hashlib
import json
import os
import resource
import signal
import subprocess

import pytest
from mirror import Mirror
from program import BINARY, keima, keima_json, outside_program, snapshot, wait_for

NAME = "b6c96"
FILE = "g170-b6c96-s175395328-d26788732.bin.gz"
SIZE = 3_827_339
FORGERY = b"\x1f\x8b".ljust(SIZE, b"x")
PAGE = b"\n\n<!DOCTYPE html><html><body>Please log in to the hotel's Wi-Fi</body></html>"
PART = 1_000_000


@pytest.fixture
def mirror(networks, monkeypatch):
    outside_program("curl")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Mirror() as server:
        yield server


@pytest.fixture
def real(katago, mirror):
    """The bytes of the published file, which the mirror then serves."""
    mirror.body = katago.network("6x96").read_bytes()
    return mirror.body


def get(mirror, *flags, status=0):
    return keima("net", "get", NAME, "--source", mirror.url, *flags, status=status)


def contents(folder):
    return {path.name: data for path, data in snapshot(folder).items() if path.suffix != ".lock"}


def leave_part(networks, data):
    networks.mkdir(exist_ok=True)
    (networks / f"{FILE}.part").write_bytes(data)


def wait_for_part(networks, process):
    part = networks / f"{FILE}.part"
    wait_for(lambda: part.exists() and part.stat().st_size > PART / 2, process)


def test_a_network_is_fetched_once_with_its_licence(mirror, real, networks):
    done = get(mirror, "--json")
    result = json.loads(done.stdout)
    assert (result["name"], result["path"]) == (NAME, str(networks / FILE))
    assert (result["installed"], result["fetched"], result["in_use"]) == (True, True, False)
    assert result["sha256"] == hashlib.sha256(real).hexdigest()
    assert "CC0" in done.stderr
    assert contents(networks) == {FILE: real}
    assert "already" in get(mirror).stdout
    assert mirror.requests == [(f"/{FILE}", 0)]


@pytest.mark.parametrize(
    ("ending", "paths"),
    [("", [f"/{FILE}"]), ("/a[1].gz", ["/a[1].gz"]), ("/moved/x", ["/moved/x", "/x"])],
)
def test_a_source_is_a_host_a_file_or_a_redirection(mirror, real, networks, ending, paths):
    keima("net", "get", NAME, "--source", mirror.url.rstrip("/") + ending)
    assert [path for path, _ in mirror.requests] == paths
    assert contents(networks) == {FILE: real}


@pytest.mark.parametrize("folder", ["my stick", "my stick/", "my%20stick", "my%20stick/"])
def test_a_source_may_be_a_folder_on_this_machine(real, networks, tmp_path, folder):
    (tmp_path / "my stick").mkdir()
    (tmp_path / "my stick" / FILE).write_bytes(real)
    leave_part(networks, real[:PART])
    keima("net", "get", NAME, "--source", f"{tmp_path.as_uri()}/{folder}")
    assert contents(networks) == {FILE: real}


def test_the_usual_variable_names_a_proxy(mirror, real, monkeypatch):
    monkeypatch.setenv("http_proxy", mirror.url)
    with Mirror() as origin:
        get(origin)
    assert (mirror.requests, origin.requests) == ([(origin.url + FILE, 0)], [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"body": PAGE}, "a web page"),
        ({"body": PAGE.ljust(SIZE + 1)}, "a web page"),
        ({"body": b"PK\x03\x04"}, "no gzip file"),
        ({"body": b""}, "empty"),
        ({"body": FORGERY}, f"altered: its SHA-256 is {hashlib.sha256(FORGERY).hexdigest()}"),
        ({"body": FORGERY + b"x"}, "longer than"),
        ({"body": FORGERY * 3, "states_length": False}, "longer than"),
        ({"status": 404}, "404"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_download_is_refused_and_changes_nothing(mirror, networks, fault, cause):
    keima("net", "use", "zero")
    (networks / FILE).write_bytes(b"an older, damaged file")
    before = contents(networks)
    vars(mirror).update(fault)
    assert cause in get(mirror, status=1).stderr.splitlines()[-1]
    assert contents(networks) == before


@pytest.mark.parametrize("states_length", [True, False])
def test_a_download_that_is_cut_short_is_not_used_and_resumes(
    mirror, real, networks, states_length
):
    mirror.cut_at, mirror.states_length = PART, states_length
    assert "cut short" in get(mirror, status=1).stderr
    assert contents(networks) == {f"{FILE}.part": real[:PART]}
    assert f"keima net get {NAME}" in keima("net", "info", NAME, status=1).stderr
    mirror.cut_at = None
    get(mirror)
    assert mirror.offsets() == [0, PART]
    assert contents(networks) == {FILE: real}


@pytest.mark.parametrize(
    ("is_real", "size", "resumes", "offsets"),
    [
        (True, PART, False, [PART, 0]),
        (False, PART, True, [PART, 0]),
        (False, SIZE, True, [0]),
        (True, SIZE, True, []),
    ],
)
def test_kept_bytes_are_used_only_if_they_fit(
    mirror, real, networks, is_real, size, resumes, offsets
):
    leave_part(networks, (real if is_real else FORGERY)[:size])
    mirror.resumes = resumes
    get(mirror)
    assert mirror.offsets() == offsets
    assert contents(networks) == {FILE: real}


@pytest.mark.parametrize("resumes", [True, False])
def test_a_login_page_does_not_cost_the_bytes_that_were_kept(mirror, networks, resumes):
    leave_part(networks, FORGERY[:PART])
    mirror.body, mirror.resumes = PAGE, resumes
    assert "a web page" in get(mirror, status=1).stderr
    assert contents(networks) == {f"{FILE}.part": FORGERY[:PART]}


def test_a_damaged_network_is_named_as_such_and_fetched_again(mirror, real, networks):
    networks.mkdir()
    (networks / FILE).write_bytes(real[:PART] + bytes([real[PART] ^ 1]) + real[PART + 1 :])
    for command in ("info", "use"):
        assert f"damaged; `keima net get {NAME}`" in keima("net", command, NAME, status=1).stderr
    get(mirror)
    assert contents(networks) == {FILE: real}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stalled_download_shows_progress_stops_and_resumes(
    mirror, real, networks, background, stop
):
    mirror.pause_at = PART
    process = background("net", "get", NAME, "--source", mirror.url)
    wait_for_part(networks, process)
    assert any(" of 3.8 MB" in line for line in process.stderr)
    process.send_signal(stop)
    assert process.wait(timeout=60) == (1 if stop == signal.SIGINT else -stop)
    kept = len(contents(networks)[f"{FILE}.part"])
    mirror.pause_at = None
    get(mirror)
    assert mirror.offsets() == [0, kept]
    assert contents(networks) == {FILE: real}


def test_two_commands_at_once_share_one_download(mirror, real, networks, background):
    mirror.pause_at = PART
    first = background("net", "get", NAME, "--source", mirror.url)
    wait_for_part(networks, first)
    second = background("net", "get", NAME, "--source", mirror.url)
    assert "Waiting for another process" in second.stderr.readline()
    mirror.go_on.set()
    assert (first.wait(timeout=60), second.wait(timeout=60)) == (0, 0)
    assert mirror.offsets() == [0]
    assert contents(networks) == {FILE: real}


def test_a_full_disk_is_reported_and_the_download_resumes(mirror, real, networks):
    done = subprocess.run(
        [BINARY, "net", "get", NAME, "--source", mirror.url],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (PART, PART)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)
    get(mirror)
    assert mirror.offsets() == [0, PART]
    assert contents(networks) == {FILE: real}


def test_a_folder_that_cannot_be_made_is_reported_before_any_request(mirror, networks):
    networks.write_text("a file is in the way")
    assert "cannot make the folder" in get(mirror, status=1).stderr
    assert mirror.requests == []


def test_a_missing_curl_is_named(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "the program curl is not installed" in get(mirror, status=1).stderr


def test_wrong_names_and_sources_are_usage_errors(mirror, networks):
    wrong = keima("net", "get", "b6c69", "--source", mirror.url, status=2)
    assert f"did you mean '{NAME}'" in wrong.stderr
    assert "starts with https://" in keima("net", "get", NAME, "--source=-O", status=2).stderr
    assert not networks.exists()


def test_a_built_in_network_needs_no_download(mirror):
    result = keima_json("net", "get", "zero", "--source", mirror.url)
    assert (result["installed"], result["fetched"], mirror.requests) == (True, False, [])


def test_best_asks_for_one_file_at_most_and_is_not_remembered_without_it(mirror, networks):
    """Which network is picked depends on the machine."""
    mirror.status = 404
    command = [BINARY, "net", "get", "best", "--source", mirror.url, "--device=cpu", "--threads=1"]
    done = subprocess.run(command, capture_output=True, text=True)
    if "is the built-in one" in done.stderr:
        assert (done.returncode, mirror.requests) == (0, [])
        assert contents(networks) == {"best.txt": b"default\n"}
    else:
        name = done.stderr.removeprefix("The best network here is ").partition(",")[0]
        assert [name in path for path, _ in mirror.requests] == [True]
        assert (done.returncode, contents(networks)) == (1, {})
