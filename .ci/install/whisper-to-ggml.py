"""Rewrites a Hugging Face Whisper checkpoint in whisper.cpp's format, with numpy alone.

Usage: whisper-to-ggml.py CHECKPOINT_FOLDER OUTPUT_FILE
"""

import json
import re
import sys
from pathlib import Path

import numpy as np

HEADER = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
).split()

RENAMES = [
    (r"^model\.", ""),
    (r"^encoder\.layer_norm", "encoder.ln_post"),
    (r"^decoder\.layer_norm", "decoder.ln"),
    (r"embed_positions\.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("layers", "blocks"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
]


def ints(*values):
    return np.array(values, "<i4").tobytes()


def mel_filters(bands):
    """Slaney's filter bank for a 400-point transform at 16 kHz: linear up to 1 kHz, logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    hertz = np.linspace(0, 8000, 201)
    return np.array([np.interp(hertz, edges[n : n + 3], [0, 2 / (edges[n + 2] - edges[n]), 0]) for n in range(bands)])


def token_bytes(vocabulary):
    """The vocabulary spells each unprintable byte as a character from U+0100 on."""
    unprintable = [*range(33), *range(127, 161), 173]
    for token in sorted(vocabulary, key=vocabulary.get):
        yield bytes(ord(char) if ord(char) < 256 else unprintable[ord(char) - 256] for char in token)


def tensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name.startswith("model."):
            assert entry["dtype"] == "F32", name
            for pattern, replacement in RENAMES:
                name = re.sub(pattern, replacement, name)
            begin, end = entry["data_offsets"]
            yield name, np.frombuffer(data[start + begin : start + end], "<f4").reshape(entry["shape"])


def records(folder):
    config = json.loads((folder / "config.json").read_bytes())
    yield b"lmgg" + ints(*(config[key] for key in HEADER), 1)
    filters = mel_filters(config["num_mel_bins"])
    yield ints(*filters.shape) + filters.astype("<f4").tobytes()
    tokens = list(token_bytes(json.loads((folder / "vocab.json").read_bytes())))
    yield ints(len(tokens)) + b"".join(ints(len(token)) + token for token in tokens)
    for name, values in tensors(folder / "model.safetensors"):
        half = values.ndim > 1 and "positional" not in name
        shape = (1, len(values)) if re.search(r"conv\d\.bias", name) else values.shape[::-1]
        yield ints(len(shape), len(name), half, *shape) + name.encode() + values.astype("<f2" if half else "<f4").tobytes()


Path(sys.argv[2]).write_bytes(b"".join(records(Path(sys.argv[1]))))
