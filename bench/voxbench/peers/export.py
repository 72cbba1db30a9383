"""Exports the checkpoint from transformers as float32 ONNX graphs, with the settings that the search needs."""

import json
import warnings
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from voxbench.program import DEFAULT_MODEL


class ChannelMixer(nn.Module):
    """A 1x1 convolution as a linear layer, because the engines quantise matrix products and not convolutions."""

    def __init__(self, convolution: nn.Conv1d) -> None:
        super().__init__()
        self.weight = nn.Parameter(convolution.weight.squeeze(-1))
        self.bias = convolution.bias

    def forward(self, channels_first: Tensor) -> Tensor:
        return nn.functional.linear(channels_first.permute(0, 2, 1), self.weight, self.bias).permute(0, 2, 1)


class Encoder(nn.Module):
    """One clip a call: without padding it needs no masks."""

    def __init__(self, model: transformers.ParakeetForTDT) -> None:
        super().__init__()
        self.encoder, self.projector = model.encoder, model.encoder_projector
        for block in self.encoder.layers:
            for name in ("pointwise_conv1", "pointwise_conv2"):
                setattr(block.conv, name, ChannelMixer(getattr(block.conv, name)))

    def forward(self, features: Tensor) -> Tensor:
        return self.projector(self.encoder(features[None]).last_hidden_state)[0]


class Predictor(nn.Module):
    """One LSTM step, spelled out as matrix products. The state is [rows, layers, hidden or cell, width]."""

    def __init__(self, model: transformers.ParakeetForTDT) -> None:
        super().__init__()
        self.embedding, self.projector = model.decoder.embedding, model.decoder.decoder_projector
        self.layers = nn.ModuleList()
        for input_weight, hidden_weight, input_bias, hidden_bias in model.decoder.lstm.all_weights:
            gates = nn.Linear(input_weight.shape[1] + hidden_weight.shape[1], len(input_bias))
            gates.weight = nn.Parameter(torch.cat([input_weight, hidden_weight], dim=1))
            gates.bias = nn.Parameter(input_bias + hidden_bias)
            self.layers.append(gates)

    def forward(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        x = self.embedding(tokens)
        next_state = []
        for layer, gates in enumerate(self.layers):
            admit, keep, update, reveal = gates(torch.cat([x, state[:, layer, 0]], dim=1)).chunk(4, dim=1)
            cell = keep.sigmoid() * state[:, layer, 1] + admit.sigmoid() * update.tanh()
            x = reveal.sigmoid() * cell.tanh()
            next_state.append(torch.stack([x, cell], dim=1))
        return self.projector(x), torch.stack(next_state, dim=1)


def write_graph(module: nn.Module, path: Path, **inputs: Tensor) -> None:
    """The first axis of every input may have any length."""
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        str(path),
        input_names=list(inputs),
        dynamic_axes={name: {0: "rows"} for name in inputs},
        opset_version=17,
        dynamo=False,
    )


def export(folder: Path) -> None:
    warnings.simplefilter("ignore")  # tracing warns of each shape that it reads
    torch.set_grad_enabled(False)
    model = transformers.ParakeetForTDT.from_pretrained(DEFAULT_MODEL, dtype=torch.float32)
    processor = transformers.AutoProcessor.from_pretrained(DEFAULT_MODEL)
    config, extractor = model.config, processor.feature_extractor
    state_shape = [config.num_decoder_layers, 2, config.decoder_hidden_size]

    write_graph(Encoder(model), folder / "encoder.onnx", features=torch.zeros(500, extractor.feature_size))
    tokens, state = torch.zeros(3, dtype=torch.int64), torch.zeros(3, *state_shape)
    write_graph(Predictor(model), folder / "predictor.onnx", tokens=tokens, state=state)
    joint = nn.Sequential(model.joint.activation, model.joint.head)
    write_graph(joint, folder / "joint.onnx", total=torch.zeros(3, config.decoder_hidden_size))

    tables = folder / "tables"
    tables.mkdir()
    processor.tokenizer.backend_tokenizer.save(str(tables / "tokenizer.json"))
    np.save(tables / "mel.npy", extractor.mel_filters.numpy().T.astype(np.float32))
    settings = {
        "fft_size": extractor.n_fft,
        "window_size": extractor.win_length,
        "hop": extractor.hop_length,
        "preemphasis": extractor.preemphasis,
        "blank": config.blank_token_id,
        "durations": list(config.durations),
        "max_symbols": config.max_symbols_per_step,
        "state_shape": state_shape,
    }
    (tables / "settings.json").write_text(json.dumps(settings))
