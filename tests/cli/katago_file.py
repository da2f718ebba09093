"""Writes small KataGo networks with random weights, in any model version."""

import gzip

import numpy as np


class Writer:
    def __init__(self, version, binary, widths):
        self.version, self.binary = version, binary
        self.width, self.inner, self.pooled = widths
        self.random, self.parts = np.random.default_rng(version), []

    def words(self, *words):
        self.parts += [f"{word}\n".encode() for word in words]

    def named(self, *words):
        self.words(f"layer{len(self.parts)}", *words)

    def floats(self, values):
        values = values.astype("<f4").ravel()
        raw = b"@BIN@" + values.tobytes() if self.binary else " ".join(map(str, values)).encode()
        self.parts.append(raw + b"\n")

    def weights(self, inputs, outputs):
        self.floats(self.random.normal(size=(inputs, outputs)) / inputs**0.5)

    def scales(self, width):
        self.floats(self.random.uniform(0.5, 1.5, width))

    def conv(self, side, inputs, outputs):
        self.named(side, side, inputs, outputs, 1, 1)
        self.weights(side * side * inputs, outputs)

    def matrix(self, inputs, outputs, bias=False):
        self.named(inputs, outputs)
        self.weights(inputs, outputs)
        if bias:
            self.named(outputs)
            self.weights(1, outputs)

    def activation(self):
        self.named()
        if self.version >= 11:
            self.words("ACTIVATION_MISH" if self.version % 2 else "ACTIVATION_RELU")

    def norm(self, width):
        has_scale = len(self.parts) % 2
        self.named(width, 0.001, has_scale, 1)
        self.floats(self.random.normal(0, 0.3, width))
        for _ in range(1 + has_scale):
            self.scales(width)
        self.floats(self.random.normal(0, 0.3, width))
        self.activation()

    def board_bias(self, inputs, outputs, side):
        self.conv(side, inputs, self.pooled)
        self.norm(self.pooled)
        self.matrix(3 * self.pooled, outputs)

    def block(self, kind, width):
        self.words(kind)
        if kind.startswith("transformer"):
            return self.attention(width) if "attention" in kind else self.feed_forward(width)
        nested = kind == "nested_bottleneck_block"
        self.named(*([2] if nested else []))
        self.norm(width)
        self.conv(1 if nested else 3, width, self.inner)
        if kind == "gpool_block":
            self.board_bias(width, self.inner, 3)
        if nested:
            self.block("gpool_block", self.inner)
            self.block("ordinary_block", self.inner)
        self.norm(self.inner)
        return self.conv(1 if nested else 3, self.inner, width)

    def attention(self, width):
        self.named(2, 1, 8, 4, 1, 0)
        self.named(width, 1e-6)
        self.scales(width)
        for inputs, outputs in [(width, 16), (width, 8), (width, 4), (8, width)]:
            self.matrix(inputs, outputs)
        self.named(100)

    def feed_forward(self, width):
        self.named(width, self.inner, 1)
        self.named(width, 1e-6)
        self.scales(width)
        for inputs, outputs in [(width, self.inner), (width, self.inner), (self.inner, width)]:
            self.matrix(inputs, outputs)

    def trunk(self):
        kinds = ["ordinary_block", "gpool_block", "nested_bottleneck_block"]
        if self.version >= 17:
            kinds[:2] = ["transformer_attention_block", "transformer_ffn_block"]
        self.words(
            "trunk", len(kinds), self.width, self.inner, self.inner, self.pooled, self.pooled
        )
        self.words(*[0] * (6 if self.version >= 15 else 0))
        self.conv(5 if self.version < 10 else 3, 22, self.width)
        self.matrix(19, self.width)
        for kind in kinds:
            self.block(kind, self.width)
        self.norm(self.width)

    def heads(self):
        policies = 1 if self.version < 12 else 4 if self.version == 16 else 2
        self.named(*([policies, 0, 0, 0] if self.version >= 17 else []))
        self.conv(1, self.width, self.inner)
        self.board_bias(self.width, self.inner, 1)
        self.norm(self.inner)
        self.conv(1, self.inner, policies)
        if self.version >= 15:
            self.matrix(3 * self.pooled, self.inner, bias=True)
            self.activation()
        self.matrix(self.inner if self.version >= 15 else 3 * self.pooled, policies)

        self.named(*([0, 0, 0] if self.version >= 17 else []))
        self.conv(1, self.width, self.pooled)
        self.norm(self.pooled)
        self.matrix(3 * self.pooled, self.inner, bias=True)
        self.activation()
        self.matrix(self.inner, 3, bias=True)
        self.matrix(self.inner, 6 if self.version >= 9 else 4, bias=True)
        self.conv(1, self.pooled, 1)


def unpacked_network(version, binary=True, options=(0,) * 8, widths=(16, 12, 8)):
    writer = Writer(version, binary, widths)
    writer.words(f"random-{version}", version, 22, 19)
    if version >= 13:
        writer.words(20, 21, 22, 23, 40, 0.25, 150)
    if version >= 15:
        writer.words(*options)
    writer.trunk()
    writer.heads()
    return b"".join(writer.parts)


def write_network(folder, version, binary=True):
    path = folder / f"random-{version}.{'bin' if binary else 'txt'}.gz"
    path.write_bytes(gzip.compress(unpacked_network(version, binary)))
    return path
