"""KataGo's files as people really download them, and what they get in their place."""

import gzip
import random

import pytest
from katago import Case, keima_outputs, write_cases
from katago_file import unpacked_network
from program import ROOT, keima, keima_json

PLAIN = unpacked_network(15)
TEXT = unpacked_network(15, binary=False)
PACKED = gzip.compress(PLAIN)
HEADER = PLAIN[: PLAIN.index(b"trunk")]
PAGE = b"\xef\xbb\xbf\n<!DOCTYPE html>\n<html><title>Networks</title></html>"


@pytest.mark.parametrize("name", ["8.txt.gz", "15.bin.gz", "17.bin.gz"])
def test_the_fuzzers_examples_are_what_our_writer_makes(name):
    version, form, _ = name.split(".")
    written = unpacked_network(int(version), binary=form == "bin", widths=(4, 2, 2))
    assert gzip.decompress((ROOT / "tests/fixtures/katago" / name).read_bytes()) == written


def test_the_packing_and_the_name_do_not_matter(tmp_path):
    files = write_cases([Case(9, 9, "chinese", 7, ["E5"])], tmp_path)
    forms = [
        PACKED,
        PLAIN,
        TEXT,
        gzip.compress(TEXT),
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    ]
    forms += [gzip.compress(PLAIN[:999]) + gzip.compress(PLAIN[999:]), PACKED + bytes(100)]
    outputs = []
    for form in forms:
        (tmp_path / "network (1)").write_bytes(form)
        outputs.append(keima_outputs(tmp_path / "network (1)", files))
    assert all(output == outputs[0] for output in outputs)


FAULTS = {
    "web page": (PAGE, "it is a web page"),
    "packed page": (gzip.compress(PAGE), "web page"),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\noid sha256:1", "Git LFS pointer"),
    "zip": (b"PK\3\4" + bytes(100), "zip file"),
    "leela zero": (gzip.compress(b"1\n0.01 -0.2 0.3"), "Leela Zero"),
    "other gzip": (gzip.compress(b"just some words\n"), "it starts with 'just some words'"),
    "packed twice": (gzip.compress(PACKED), "unpack it first"),
    "packed tar": (gzip.compress(bytes(257) + b"ustar"), "unpack it first"),
    "packed keima": (gzip.compress(bytes(8) + b"{}"), "unpack it first"),
    "no checksum": (PACKED[:-4], "cut short"),
    "wrong checksum": (PACKED[:-8] + bytes(4) + PACKED[-4:], "gzip data is damaged"),
    "old": (unpacked_network(7), "model version 7, and Keima runs 8 to 17"),
    "new": (unpacked_network(18), "model version 18"),
    "human": (unpacked_network(15, options=(1,) + (0,) * 7), "human-style network its extra input"),
    "option": (unpacked_network(15, options=(0, 0, 3) + (0,) * 5), "option of a later KataGo"),
    "block": (PLAIN.replace(b"gpool_block", b"mamba_block"), "kind 'mamba_block', at layer"),
    "activation": (PLAIN.replace(b"_MISH", b"_GELU"), "activation 'ACTIVATION_GELU'"),
    "width": (PLAIN.replace(b"\n19\n16\n", b"\n19\n17\n"), "17 channels where 16 are needed"),
    "endless spaces": (gzip.compress(HEADER + b" " * (80 << 20)), "unpacks to more than 65 MB"),
    "endless word": (gzip.compress(HEADER + bytes(80 << 20)), "a word of over 256 bytes"),
    "huge layers": (
        HEADER
        + b"trunk 1 1 1 1 1 1 0 0 0 0 0 0 a 3 3 22 8192 1 1 @BIN@"
        + bytes(36 * 22 * 8192)
        + b" b 19 8192 @BIN@"
        + bytes(4 * 19 * 8192)
        + b" ordinary_block c d 8192 1 0 0"
        + (b" @BIN@" + bytes(4 * 8192)) * 2
        + b" e ACTIVATION_RELU f 3 3 8192 8192 1 1 @BIN@",
        "the limit for a file of its size, at f",
    ),
}


def refusal(folder, contents):
    path = folder / "net.bin.gz"
    path.write_bytes(contents)
    message = keima("net", "info", path, status=1).stderr
    assert str(path) in message
    assert message.count("\n") == 1
    return message


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, fault):
    contents, cause = FAULTS[fault]
    assert cause in refusal(tmp_path, contents)


@pytest.mark.parametrize("whole", [PACKED, PLAIN, TEXT], ids=["packed", "plain", "text"])
def test_every_cut_is_called_that(tmp_path, whole):
    for size in [*range(30, 300, 7), *random.Random(1).sample(range(300, len(whole) - 20), 40)]:
        assert "cut short" in refusal(tmp_path, whole[:size]), size


def test_the_flag_for_pass_alive_areas_chooses_the_features(tmp_path):
    (tmp_path / "net").write_bytes(unpacked_network(17, options=(0, 1) + (0,) * 6))
    assert keima_json("net", "info", tmp_path / "net")["encoder"] == "katago-7-suicide-proof"
