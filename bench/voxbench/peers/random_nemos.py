"""Holds voxmill against NeMo, in float32, on small random models that NeMo itself saves."""

import itertools
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from nemo.collections.asr import models
from nemo.utils import logging
from omegaconf import OmegaConf

from voxbench.command import make_parser, open_program, print_table, run_command
from voxbench.peers.raw_tokens import SECONDS, raw_tokens, write_sound
from voxbench.program import Voxmill

MODULES = "nemo.collections.asr.modules."
TOKENS = 60
DURATIONS = [0, 1, 2, 3, 4]
PLAIN = {"use_bias": False, "xscaling": False, "feat_in": 128}
ODD = {"d_model": 66, "n_heads": 3, "conv_kernel_size": 31, "untie_biases": False, "subsampling_conv_channels": -1}


@dataclass(frozen=True)
class Case:
    head: str
    shape: str = "usual"
    encoder: dict[str, Any] = field(default_factory=dict)
    dropout: float = 0.2
    layers: int = 1


CASES = [
    *(Case(head) for head in ("CTC", "RNNT", "TDT", "RNNT and CTC", "TDT and CTC")),
    *(Case(head, "no biases", PLAIN, layers=2) for head in ("CTC", "TDT")),
    *(Case(head, "odd sizes", ODD, dropout=0) for head in ("CTC", "RNNT", "TDT and CTC")),
]


def write_tokenizer(folder: Path) -> None:
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(map(str, range(1, TOKENS))),
        model_prefix=str(folder / "tokenizer"),
        model_type="word",
        vocab_size=TOKENS,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    (folder / "vocab.txt").write_text("")


def config_of(case: Case, folder: Path) -> dict[str, Any]:
    encoder = {"_target_": MODULES + "ConformerEncoder", "feat_in": 80, "n_layers": 2, "d_model": 48}
    encoder |= {"subsampling": "dw_striding", "subsampling_factor": 8, "subsampling_conv_channels": 8}
    encoder |= {"conv_kernel_size": 9, "att_context_size": [-1, -1], "conv_context_size": None} | case.encoder
    ctc = {"_target_": MODULES + "ConvASRDecoder", "feat_in": encoder["d_model"], "num_classes": -1, "vocabulary": []}
    features = {"_target_": MODULES + "AudioToMelSpectrogramPreprocessor", "features": encoder["feat_in"]}
    config = {
        "sample_rate": 16000,
        "tokenizer": {"dir": str(folder), "type": "bpe"},
        "preprocessor": features | {"window_size": 0.025, "n_fft": 512, "pad_to": 0},
        "encoder": encoder,
        "decoder": ctc,
    }
    if case.head == "CTC":
        return config
    is_tdt = "TDT" in case.head
    predictor = {"pred_hidden": 36, "pred_rnn_layers": case.layers, "dropout": case.dropout}
    joint = {"joint_hidden": 36, "activation": "relu", "dropout": case.dropout}
    return config | {
        "model_defaults": {"enc_hidden": encoder["d_model"], "pred_hidden": 36},
        "decoder": {"_target_": MODULES + "RNNTDecoder", "prednet": predictor},
        "joint": {"_target_": MODULES + "RNNTJoint", "jointnet": joint, "num_extra_outputs": len(DURATIONS) * is_tdt},
        "decoding": {"strategy": "greedy_batch", "greedy": {"max_symbols": 3, "use_cuda_graph_decoder": False}}
        | ({"model_type": "tdt", "durations": DURATIONS} if is_tdt else {}),
        "loss": {"loss_name": "tdt_pytorch", "tdt_pytorch_kwargs": {"durations": DURATIONS}}
        if is_tdt
        else {"loss_name": "pytorch"},
        "aux_ctc": {"decoder": ctc, "decoding": {"strategy": "greedy"}},
    }


def save_model(case: Case, folder: Path) -> Path:
    write_tokenizer(folder)
    transducer = models.EncDecHybridRNNTCTCBPEModel if "and" in case.head else models.EncDecRNNTBPEModel
    model = (models.EncDecCTCModelBPE if case.head == "CTC" else transducer)(OmegaConf.create(config_of(case, folder)))
    # NeMo's own start has zero biases and unit norms, which would hide a tensor that is ignored.
    for name, tensor in model.state_dict().items():
        if name.startswith("preprocessor") or not tensor.is_floating_point():
            continue
        if tensor.dim() > 1:
            tensor.normal_(0, 4 if "embed" in name else (2 / tensor[0].numel()) ** 0.5)
        else:
            tensor.normal_(1 if name.endswith(("weight", "running_var")) else 0, 0.1)
    # A random encoder gives nearly one row throughout, and so few different tokens, unless that row is taken off.
    sound = torch.tensor(write_sound(folder / "mean.wav", max(SECONDS)))[None]
    features, length = model.eval().preprocessor(input_signal=sound, length=torch.tensor([sound.shape[1]]))
    rows, _ = model.encoder(audio_signal=features, length=length)
    last = model.encoder.layers[-1].norm_out
    last.bias.data = (last.bias.data - rows[0].mean(1)) / rows[0].std(1)
    last.weight.data /= rows[0].std(1)
    if case.head != "CTC":
        model.decoder.prediction["embed"].weight.data[TOKENS] = 0  # as training leaves the blank's
        model.joint.joint_net[-1].bias.data[TOKENS] += 2.5
    model.save_to(str(path := folder / "random.nemo"))
    return path


def tokens_of(case: Case, hypothesis: Any) -> list[int]:
    tokens = hypothesis.y_sequence.tolist()
    return [token for token, _ in itertools.groupby(tokens) if token != TOKENS] if case.head == "CTC" else list(tokens)


def compare(voxmill: Voxmill, case: Case, folder: Path) -> list[str]:
    folder.mkdir()
    path = save_model(case, folder)
    model = models.ASRModel.restore_from(str(path), map_location="cpu")
    files = [folder / f"{seconds}.wav" for seconds in SECONDS]
    sounds = [write_sound(*pair) for pair in zip(files, SECONDS, strict=True)]
    expected = [tokens_of(case, model.transcribe([sound], verbose=False)[0]) for sound in sounds]
    found = [raw_tokens(voxmill, path, file) for file in files]
    tokens = [token for clip in expected for token in clip]
    passed = found == expected and len(set(tokens)) > 3
    return [case.head, case.shape, str(len(tokens)), "pass" if passed else "FAIL"]


def main() -> bool:
    voxmill = open_program(make_parser("random-nemos", __doc__).parse_args().binary)
    logging.setLevel(logging.ERROR)
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VOXMILL_CACHE"] = str(Path(folder, "cache"))
        rows = [compare(voxmill, case, Path(folder, str(number))) for number, case in enumerate(CASES)]
    print_table(["Head", "Shape", "Tokens", "Same tokens"], rows)
    return all(row[-1] == "pass" for row in rows)


if __name__ == "__main__":
    run_command(main)
