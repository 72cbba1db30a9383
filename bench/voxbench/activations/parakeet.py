"""Parakeet, with any of its three heads."""

from typing import Any

import torch
from torch import Tensor, nn

from voxbench.activations.trace import Layers, Trace, best_choices, calls_of, first_rows, rows_of

# A node of a block, and the module that receives its result.
RECEIVERS = {
    "feed_forward1.linear1": "feed_forward1.linear2",
    "feed_forward1.linear2": "norm_self_att",
    "self_attn": "self_attn.o_proj",
    "self_attn.o_proj": "norm_conv",
    "conv.pointwise_conv1": "conv.depthwise_conv",
    "conv.depthwise_conv": "conv.pointwise_conv2",
    "conv.pointwise_conv2": "norm_feed_forward2",
    "feed_forward2.linear1": "feed_forward2.linear2",
    "feed_forward2.linear2": "norm_out",
}
CANDIDATES = 16  # the best tokens that each step gives
NORMS = ("norm_feed_forward1", "norm_self_att", "norm_conv", "norm_feed_forward2", "norm_out")


def activations(model: Any, extractor: Any, samples: Tensor) -> Layers:
    with calls_of("stft") as transforms, calls_of("log") as logarithms:
        inputs = extractor(samples.numpy(), sampling_rate=extractor.sampling_rate, return_tensors="pt")
    emphasised = nn.functional.pad(transforms[0].arguments[0][0], [extractor.win_length // 2] * 2)
    features = {
        "features.frames": emphasised.unfold(0, extractor.win_length, extractor.hop_length),
        "features.power": transforms[0].result[0].abs().square().T,
        "features.log_mel": logarithms[0].result[0].T,
        "features.normalized": inputs.input_features[0],
    }

    trace = Trace(model)
    model.generate(**inputs)
    encoded = encoder_layers(trace, len(model.encoder.layers))
    searched = {}
    if hasattr(model, "ctc_head"):
        logits = trace.out_of("ctc_head")
        encoded |= {"ctc_head": logits, "ctc_head.token": best_choices(logits, min(CANDIDATES, logits.shape[1]))}
    else:
        encoded["encoder_projector"] = trace.out_of("encoder_projector")
        searched = predictor_layers(trace, model.decoder.lstm) | joint_layers(trace, model.config.vocab_size)

    # transformers makes one frame too many, and masks it and what comes of it.
    frames = int(inputs.attention_mask.sum())
    rows = int(trace.calls["encoder"][0].result.attention_mask.sum())
    return first_rows(features, frames) | first_rows(encoded, rows) | searched


def encoder_layers(trace: Trace, blocks: int) -> Layers:
    image = trace.calls["encoder.subsampling.layers.7"][-1].result[0]  # channels, time, bins
    layers = {
        "encoder.subsampling.layers.0": image.permute(1, 2, 0).flatten(1),
        "encoder.subsampling.linear": trace.into("encoder.layers.0"),
    }
    for block in (f"encoder.layers.{index}." for index in range(blocks)):
        layers |= {block + norm: trace.out_of(block + norm) for norm in NORMS}
        layers[block + "self_attn.qkv_proj"] = trace.out_of(*(f"{block}self_attn.{part}_proj" for part in "qkv"))
        for node, receiver in RECEIVERS.items():
            received = trace.into(block + receiver)
            layers[block + node] = received.T if receiver.startswith("conv.") else received
    return layers


def predictor_layers(trace: Trace, lstm: nn.LSTM) -> Layers:
    """PyTorch does not show an LSTM's gates, so they are made here from its weights and the states that it had."""
    steps = trace.calls["decoder.lstm"]
    x = trace.out_of("decoder.embedding")
    layers = {
        "decoder.embedding.weight.gather": x,
        "decoder.decoder_projector": trace.out_of("decoder.decoder_projector"),
    }
    for index, (input_weight, hidden_weight, input_bias, hidden_bias) in enumerate(lstm.all_weights):
        before = rows_of([torch.cat(step.arguments[1], dim=2)[index] for step in steps])
        after = rows_of([torch.cat(step.result[1], dim=2)[index] for step in steps])
        recurrent = nn.functional.linear(before[:, : lstm.hidden_size], hidden_weight, hidden_bias)
        layers |= {
            f"decoder.lstm.state_l{index}.gather": before,
            f"decoder.lstm.hh_l{index}": recurrent,
            f"decoder.lstm.ih_l{index}": recurrent + nn.functional.linear(x, input_weight, input_bias),
            f"decoder.lstm.cell_l{index}": after,
        }
        x = after[:, : lstm.hidden_size]
    return layers


def joint_layers(trace: Trace, tokens: int) -> Layers:
    logits = trace.out_of("joint.head")
    layers = {
        "encoded.gather": trace.into("joint"),
        "predicted.gather": trace.out_of("decoder"),
        "joint": trace.into("joint.head"),
        "joint.head": logits,
        "joint.token": best_choices(logits[:, :tokens], min(CANDIDATES, tokens)),
    }
    if logits.shape[1] > tokens:
        layers["joint.duration"] = best_choices(logits[:, tokens:])
    return layers
