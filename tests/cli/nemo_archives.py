"""Packs a tiny checkpoint as NeMo would have saved it. bench/random-nemos checks archives that NeMo did save."""

import io
import json
import math
import re
import struct
import tarfile
import zipfile
from unittest import mock

import yaml
from checkpoints import WEIGHTS, read_tensors

CONFIG = "model_config.yaml"
STATE = "model_weights.ckpt"
TOKENIZER = "0123456789abcdef0123456789abcdef_tokenizer.model"
MODULES = "nemo.collections.asr.modules."

RENAMES = {
    "subsampling.layers": "pre_encode.conv",
    "subsampling.linear": "pre_encode.out",
    "relative_k_proj": "linear_pos",
    "o_proj": "linear_out",
    r"\.([qkv])_proj": r".linear_\1",
    "bias_([uv])": r"pos_bias_\1",
    r"conv\.norm": "conv.batch_norm",
    "ctc_head": "decoder.decoder_layers.0",
    "decoder.embedding": "decoder.prediction.embed",
    "decoder.lstm": "decoder.prediction.dec_rnn.lstm",
    "decoder.decoder_projector": "joint.pred",
    "encoder_projector": "joint.enc",
    "joint.head": "joint.joint_net.2",
}


def config_of(checkpoint):
    model = json.loads((checkpoint / "config.json").read_text())
    encoder, tokens = model["encoder_config"], model["vocab_size"] - 1
    config = {
        "tokenizer": {"type": "bpe", "model_path": f"nemo:{TOKENIZER}"},
        "preprocessor": {
            "_target_": MODULES + "AudioToMelSpectrogramPreprocessor",
            "window_size": 0.00625,
            "features": encoder["num_mel_bins"],
            "n_fft": None,
            "dither": 1e-5,
        },
        "encoder": {
            "_target_": MODULES + "ConformerEncoder",
            "feat_in": encoder["num_mel_bins"],
            "n_layers": encoder["num_hidden_layers"],
            "d_model": encoder["hidden_size"],
            "n_heads": encoder["num_attention_heads"],
            "ff_expansion_factor": encoder["intermediate_size"] / encoder["hidden_size"],
            "subsampling": "dw_striding",
            "subsampling_factor": 8,
            "subsampling_conv_channels": encoder["subsampling_conv_channels"],
            "conv_kernel_size": encoder["conv_kernel_size"],
            "att_context_size": [-1, -1],
            "conv_context_size": None,
        },
        "decoder": {"_target_": MODULES + "ConvASRDecoder", "num_classes": tokens},
    }
    if size := model.get("decoder_hidden_size"):
        predictor = {"pred_hidden": size, "pred_rnn_layers": model["num_decoder_layers"]}
        config["decoder"] = {"_target_": MODULES + "RNNTDecoder", "prednet": predictor}
        config["joint"] = {
            "_target_": MODULES + "RNNTJoint",
            "jointnet": {"joint_hidden": size, "activation": "relu"},
            "num_classes": tokens,
            "num_extra_outputs": len(model.get("durations", [])),
        }
        greedy = {"max_symbols": model["max_symbols_per_step"]}
        config["decoding"] = {"durations": model.get("durations"), "greedy": greedy}
    return config


def tokenizer_of(checkpoint, last_type=1):
    vocabulary = json.loads((checkpoint / "tokenizer.json").read_text())["model"]["vocab"]
    pieces = [piece.encode() for piece in sorted(vocabulary, key=vocabulary.get)]
    records = [b"\x0a%c%s\x15\0\0\0\0" % (len(piece), piece) for piece in pieces]
    records[-1] += b"\x18%c" % last_type
    return b"".join(b"\x0a%c%s" % (len(record), record) for record in records) + b"\x12\0"


def pickled_text(text):
    return b"X" + struct.pack("<I", len(text)) + text.encode()


def pickled_tensor(key, shape):
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    tuples = b"".join(b"(%st" % b"".join(b"J" + struct.pack("<i", n) for n in each) for each in (shape, strides))
    storage = b"(%sctorch\nFloatStorage\n%stQ" % (pickled_text("storage"), pickled_text(key))
    return b"ctorch._utils\n_rebuild_tensor_v2\n(%sK\0%stR" % (storage, tuples)


def state_of(checkpoint, further=("preprocessor.featurizer.window",), pickled=b"", is_wide=False):
    """`is_wide` gives every size and offset the form that it has in a file of over 4 GiB."""
    tensors = read_tensors(checkpoint / WEIGHTS) | {name: {"shape": [1], "data": bytes(4)} for name in further}
    file = io.BytesIO()
    with mock.patch("zipfile.ZIP64_LIMIT", 0 if is_wide else zipfile.ZIP64_LIMIT), zipfile.ZipFile(file, "w") as state:
        for key, (name, tensor) in enumerate(tensors.items()):
            for pattern, replacement in RENAMES.items():
                name = re.sub(pattern, replacement, name)
            pickled += pickled_text(name) + pickled_tensor(str(key), tensor["shape"])
            state.writestr(f"model_weights/data/{key}", tensor["data"])
        state.writestr("model_weights/data.pkl", b"\x80\x02ccollections\nOrderedDict\n)R(%su." % pickled)
    return file.getvalue()[:-6] + b"\xff\xff\xff\xff\0\0" if is_wide else file.getvalue()


def write_archive(path, checkpoint, changes=None, mode="w"):
    """`changes` replaces members, or with None removes them."""
    members = {TOKENIZER: tokenizer_of(checkpoint), CONFIG: config_of(checkpoint), STATE: state_of(checkpoint)}
    with tarfile.open(path, mode) as archive:
        for name, content in (members | (changes or {})).items():
            if content is not None:
                data = content if isinstance(content, bytes) else yaml.safe_dump(content).encode()
                entry = tarfile.TarInfo(f"./{name}")
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return path
