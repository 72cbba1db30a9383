"""How much a run does: on a GPU, or in a dry run, where the same steps work on the CPU at small sizes."""

from dataclasses import dataclass, field

from voxbench.gpu import Result


@dataclass(frozen=True)
class Plan:
    is_dry_run: bool
    build_folder: str
    program: str
    cmake_flags: tuple[str, ...]
    torch_device: str
    clip_seconds: tuple[int, ...]  # few lengths, so that transformers has batches with no padding
    clips_of_each_length: int
    batch_sizes: tuple[int, ...]  # the likeliest first, in case the time runs out
    peer_batch_sizes: tuple[int, ...]
    timed_seconds: float  # at least, for each figure
    fills: int
    verified_seconds: float
    patience: float = 1  # stretches the time budgets
    smaller_shapes: Result = field(default_factory=dict)  # for the default model's config.json


ON_GPU = Plan(
    is_dry_run=False,
    build_folder="build-gpu",
    program="voxmill-core",
    cmake_flags=("-DVOXMILL_CUDA=ON", "-DCMAKE_CUDA_ARCHITECTURES=native"),
    torch_device="cuda",
    clip_seconds=(6, 12, 18, 24),
    clips_of_each_length=16,
    batch_sizes=(128, 256, 64, 32, 16, 8, 4, 1),
    peer_batch_sizes=(256, 128, 512, 64),
    timed_seconds=1.5,
    fills=3,
    verified_seconds=6,
)

DRY_RUN = Plan(
    is_dry_run=True,
    build_folder="build-gpu-stand-in",
    program="voxmill-core-stand-in",
    cmake_flags=("-DVOXMILL_CUDA=OFF", "-DVOXMILL_STAND_IN=ON"),
    torch_device="cpu",
    clip_seconds=(3, 6),
    clips_of_each_length=4,
    batch_sizes=(4, 1),
    peer_batch_sizes=(4, 1),
    timed_seconds=0.1,
    fills=1,
    verified_seconds=2,
    patience=8,
    smaller_shapes={
        "vocab_size": 129,
        "blank_token_id": 128,
        "decoder_hidden_size": 64,
        "encoder_config": {
            "hidden_size": 64,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "intermediate_size": 128,
            "subsampling_conv_channels": 8,
        },
    },
)
