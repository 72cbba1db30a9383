"""What the steps of one run share: the program, the models and the clips."""

import sys
import tempfile
from pathlib import Path
from typing import Self

from voxbench.gpu import REPOSITORY, Result
from voxbench.gpu.plan import Plan
from voxbench.gpu.runner import Ended, Runner


class Rig:
    def __init__(self, runner: Runner, plan: Plan, weights: Path | None, precision: str, replicas: int | None) -> None:
        self.runner = runner
        self.plan = plan
        self.precision = precision
        self.replicas = replicas
        self.build_folder = REPOSITORY / plan.build_folder
        self.program = self.build_folder / plan.program
        # Nothing in it outlives the run, so no model is ever one that older code compiled.
        self._temporary = tempfile.TemporaryDirectory(prefix="voxmill-gpu-")
        self.scratch = Path(self._temporary.name)
        self.has_real_weights = weights is not None
        self.checkpoint = weights.absolute() if weights else self.scratch / "random-weights"
        self.clips: list[Path] = []  # that both engines are timed on
        self.peer_search: Result | None = None  # the tokens and steps of transformers, once it has run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()

    def core(self, *arguments: object, device: str = "cuda") -> Ended:
        return self.runner.call(self.program, *arguments, "--device", device)

    def python(self, module: str, *arguments: object) -> Ended:
        """PyTorch works in a process of its own, which can be stopped and gives the GPU's memory back."""
        return self.runner.call(sys.executable, "-m", f"voxbench.gpu.{module}", *arguments)

    def compiled(self, checkpoint: Path, precision: str, device: str = "cuda") -> Path:
        file = self.scratch / f"{checkpoint.name}-{device}-{precision}.safetensors"
        if not file.exists():
            self.core("compile", checkpoint, file, "--precision", precision, device=device).check()
        return file

    def default_model(self) -> Path:
        return self.compiled(self.checkpoint, self.precision)
