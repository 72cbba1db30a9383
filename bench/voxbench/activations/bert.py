"""BERT's activations, under the names of voxmill's nodes."""

from typing import Any

from torch import Tensor

from voxbench.activations.trace import Layers, Trace, best_choices


def activations(model: Any, tokens: Tensor) -> Layers:
    trace = Trace(model)
    model(tokens)
    embeddings = "bert.embeddings"
    layers = {
        f"{embeddings}.word_embeddings.weight.gather": trace.out_of(f"{embeddings}.word_embeddings"),
        f"{embeddings}.position_embeddings.weight.gather": trace.into(f"{embeddings}.LayerNorm"),
        "classifier": trace.out_of("classifier"),
        "labels": best_choices(trace.out_of("classifier")),
    }
    layers |= {name: trace.out_of(name) for name in trace.calls if name.endswith("LayerNorm")}
    for index in range(model.config.num_hidden_layers):
        layer = f"bert.encoder.layer.{index}"
        attention = f"{layer}.attention.self"
        layers[f"{attention}.qkv"] = trace.out_of(*(f"{attention}.{name}" for name in ("query", "key", "value")))
        layers[attention] = trace.into(f"{layer}.attention.output.dense")
        layers[f"{layer}.intermediate.dense"] = trace.out_of(f"{layer}.intermediate")
        for output in (f"{layer}.attention.output", f"{layer}.output"):
            layers[f"{output}.dense"] = trace.into(f"{output}.LayerNorm")
    return layers
