"""Each peer's way to quantise a graph and to run it. Imports are local, so that a process loads one engine only."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Arrays in, arrays out.
Graph = Callable[..., Sequence[Any]]


def quantise_for_onnxruntime(source: Path, stem: Path) -> None:
    from onnxruntime import quantization

    # Seven-bit weights keep AVX2's 16-bit sums from saturating, and cost VNNI no time.
    quantization.quantize_dynamic(
        source,
        stem.with_suffix(".onnx"),
        op_types_to_quantize=["MatMul"],
        weight_type=quantization.QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )


def open_in_onnxruntime(stem: Path, threads: int) -> Graph:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Each graph has a pool of threads, and an idle pool must not spin on the cores of the busy one.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(stem.with_suffix(".onnx"), options, ["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))


def quantise_for_openvino(source: Path, stem: Path) -> None:
    import nncf
    import openvino

    model = nncf.compress_weights(openvino.convert_model(source), mode=nncf.CompressWeightsMode.INT8_SYM)
    openvino.save_model(model, stem.with_suffix(".xml"), compress_to_fp16=False)


def open_in_openvino(stem: Path, threads: int) -> Graph:
    import openvino

    properties = {
        "INFERENCE_NUM_THREADS": threads,
        # Pinning would put every process on the same core.
        "ENABLE_CPU_PINNING": False,
        # These two make it round the activations as it runs, and so use its integer kernels.
        "INFERENCE_PRECISION_HINT": "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128,
    }
    request = openvino.Core().compile_model(stem.with_suffix(".xml"), "CPU", properties).create_infer_request()
    return lambda *arrays: request.infer(arrays, share_inputs=True).to_tuple()


@dataclass(frozen=True)
class Engine:
    title: str
    package: str
    quantise: Callable[[Path, Path], None]
    open: Callable[[Path, int], Graph]


PEERS = {
    "onnxruntime-int8": Engine("ONNX Runtime", "onnxruntime", quantise_for_onnxruntime, open_in_onnxruntime),
    "openvino-int8": Engine("OpenVINO", "openvino", quantise_for_openvino, open_in_openvino),
}
