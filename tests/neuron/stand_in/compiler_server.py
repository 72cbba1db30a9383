"""A stand-in for AWS's compiler. It takes the documented flags and instructions, and has XLA check the module.

Its NEFF is a line of JSON and then the module as StableHLO, which the stand-in for libnrt runs on the CPU.
Importing jaxlib takes far longer than a module does, so this is started once, with the path of a socket, and forks for
each call of neuronx-cc.
"""

import argparse
import contextlib
import io
import json
import math
import os
import re
import socketserver
import sys
import traceback
from pathlib import Path

from jaxlib import _jax, xla_client

# Of those that AWS lists as supported, the ones that voxmill may use.
SUPPORTED = {
    *("abs", "add", "broadcast", "compare", "concatenate", "constant", "convert", "divide", "dot", "exponential"),
    *("floor", "gather", "iota", "log", "maximum", "minimum", "multiply", "pad", "parameter", "reduce", "reshape"),
    *("rsqrt", "scatter", "select", "slice", "sqrt", "subtract", "tanh", "transpose", "tuple"),
}


def parse_arguments(words):
    parser = argparse.ArgumentParser("neuronx-cc", allow_abbrev=False)
    version = os.environ.get("STAND_IN_COMPILER_VERSION", "1")
    parser.add_argument("--version", action="version", version=f"NeuronX Compiler version stand-in-{version}")
    command = parser.add_subparsers(required=True).add_parser("compile", allow_abbrev=False)
    command.add_argument("module", type=Path)
    command.add_argument("--framework", choices=["XLA"], required=True)
    command.add_argument("--target", choices=["inf2", "trn1", "trn1n", "trn2", "trn3"], required=True)
    command.add_argument("--logical-nc-config", type=int, choices=[1, 2])
    command.add_argument("--model-type", choices=["generic", "transformer"])
    command.add_argument("--auto-cast", choices=["none"], required=True)  # no cast is imitated
    command.add_argument("--output", type=Path, default=Path("file.neff"))
    arguments = parser.parse_args(words)
    if arguments.target in ("trn2", "trn3"):
        arguments.logical_nc_config = arguments.logical_nc_config or 2
    elif arguments.logical_nc_config:
        parser.error(f"{arguments.target} has no logical cores")
    return arguments


def tensors_of(names, shapes):
    return [
        {
            "name": name,
            "type": str(shape.numpy_dtype()),
            "shape": shape.dimensions(),
            "bytes": math.prod(shape.dimensions()) * shape.numpy_dtype().itemsize,
        }
        for name, shape in zip(names, shapes, strict=True)
    ]


def compile_module(words):
    arguments = parse_arguments(words)
    Path("log-neuron-cc.txt").write_text("The real compiler leaves this where it runs.\n")
    if failure := os.environ.get("STAND_IN_COMPILER_FAILS"):
        sys.exit(failure)

    module = arguments.module.read_bytes()
    computation = xla_client.XlaComputation(module)
    text = computation.as_hlo_text()
    if unsupported := set(re.findall(r"= (?:\(.*?\)|\S+) ([a-z-]+)\(", text)) - SUPPORTED:
        sys.exit(f"unsupported instructions: {sorted(unsupported)}")
    for dropped, indexed in re.findall(r"collapsed_slice_dims=(\S+) start_index_map=(\S+)", text):
        if dropped != indexed:
            sys.exit("a gather must drop the axes that it indexes")
    signature = computation.program_shape()
    numbered = re.findall(r'parameter\((\d+)\), frontend_attributes={neff_input_names="(\w+)"', text)
    inputs = [name for _, name in sorted(numbered, key=lambda pair: int(pair[0]))]
    outputs = re.search(r'neff_output_names="([\w,]+)"', text)[1].split(",")
    header = {
        "target": arguments.target,
        "logical_cores": arguments.logical_nc_config or 1,
        "inputs": tensors_of(inputs, signature.parameter_shapes()),
        "outputs": tensors_of(outputs, signature.result_shape().tuple_shapes()),
        "aliases": {outputs[int(a)]: inputs[int(b)] for a, b in re.findall(r"\{(\d+)\}: \((\d+), \{\}, must", text)},
    }
    code = _jax.mlir.hlo_to_stablehlo(module)
    if len(header["outputs"]) == 1:
        # This conversion unwraps a tuple of one but keeps the alias into it, which XLA then refuses.
        code = code.replace(b"mhlo.input_output_alias", b"mhlo.alias_to_be_unseen")
    arguments.output.write_bytes(json.dumps(header).encode() + b"\n" + code)


class Call(socketserver.StreamRequestHandler):
    def handle(self):
        call = json.load(self.rfile)
        os.chdir(call["folder"])
        os.environ.clear()
        os.environ |= call["environment"]
        ending = None
        with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
            try:
                compile_module(call["arguments"])
            except SystemExit as exit:
                ending = exit.code
            except Exception:
                ending = traceback.format_exc()
        self.wfile.write(json.dumps({"output": output.getvalue(), "ending": ending}).encode())


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


with Server(sys.argv[1], Call) as server:
    print("ready", flush=True)
    server.serve_forever()
