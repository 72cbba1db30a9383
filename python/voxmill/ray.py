"""A stage for Ray Data, which does the scheduling, the retries and the storage. It needs `voxmill[ray]`."""

import io
import os
import time
import wave
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Unpack

import pyarrow as pa
import ray.data
from ray.data.dataset import MaterializedDataset

from voxmill._engine import Engine
from voxmill._errors import BadValueError, Error
from voxmill._options import LIST_ITEMS, Options, recording_options
from voxmill._transcript import Transcript

__all__ = ["transcribe"]

_MOST_BLOCKS = 2000
_DOWNLOAD_WAITS = (2, 10, 30)

_TIMES = [("start", pa.float64()), ("end", pa.float64())]
_SPAN = [("text", pa.string()), *_TIMES, ("channel", pa.int32())]
_SPEAKER = ("speaker", pa.string())
_NOTE = [("code", pa.string()), ("message", pa.string())]
# It is stated, so that a block with no error, or nothing else, has the same schema as any other.
_RESULTS = pa.schema(
    [
        ("text", pa.string()),
        ("duration", pa.float64()),
        ("language", pa.string()),
        ("model", pa.string()),
        ("words", pa.list_(pa.struct([*_SPAN, ("confidence", pa.float64()), ("replaced", pa.string()), _SPEAKER]))),
        ("segments", pa.list_(pa.struct([*_SPAN, _SPEAKER]))),
        ("warnings", pa.list_(pa.struct([*_NOTE, *_TIMES, ("channel", pa.int32())]))),
        ("error", pa.struct(_NOTE)),
    ]
)


def _row_of(result: Transcript | Error) -> dict[str, Any]:
    if isinstance(result, Transcript):
        return asdict(result)
    # These are no fault of the recording, and would fail every later one too.
    if result.code in ("device_failed", "out_of_memory"):
        raise result
    return {"error": {"code": result.code, "message": str(result)}}


def _ready_engine(settings: dict[str, Any], options: Options) -> Engine:
    """A moment of silence makes it fetch the models for speakers and names too, if the options need them."""
    with wave.open(silence := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(3200))
    engine = Engine(**settings)
    (result,) = engine.transcribe_many([silence.getvalue()], **options)
    if isinstance(result, Error) and result.code == "download_failed":
        engine.close()
        raise result
    return engine


def _open_engine(settings: dict[str, Any], options: Options) -> Engine:
    """Ray does not try a constructor again, so one failed download would end the job."""
    for seconds in _DOWNLOAD_WAITS:
        try:
            return _ready_engine(settings, options)
        except Error as error:
            if error.code != "download_failed":
                raise
        time.sleep(seconds)
    return _ready_engine(settings, options)


class _Transcribe:
    def __init__(self, column: str | None, engine: dict[str, Any], options: Options) -> None:
        self.column = column
        # An actor has its process to itself, so no other CUDA code minds a capture.
        os.environ.setdefault("VOXMILL_CUDA_GRAPHS", "1")
        self.engine = _open_engine(engine, options)
        self.options = options

    def __call__(self, batch: pa.Table) -> pa.Table:
        column = self._column_among(batch.column_names)
        audio: Iterable[Any] = (cell.as_py() for cell in batch[column])
        results = pa.Table.from_pylist(list(map(_row_of, self.engine.transcribe_many(audio, **self.options))), _RESULTS)
        kind = batch[column].type
        if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
            batch = batch.drop_columns(column)
        names = list(batch.column_names)
        for place, name in enumerate(names):
            while name in _RESULTS.names or (name != names[place] and name in names):
                name = f"reference_{name}"
            names[place] = name
        return pa.table([*batch.columns, *results.columns], [*names, *_RESULTS.names])

    def _column_among(self, names: list[str]) -> str:
        for name in [self.column] if self.column else ["bytes", "audio_filepath", "path", "item"]:
            if name in names:
                return name
        raise BadValueError(f"give column=NAME for the paths or bytes; the dataset has {', '.join(names)}")


def _in_small_blocks(dataset: ray.data.Dataset, rows: int) -> ray.data.Dataset:
    """A block goes to one actor, and a table from pandas or Arrow is one block. Ray's readers split by themselves."""
    if isinstance(dataset, MaterializedDataset):
        blocks = min(dataset.count() // rows, _MOST_BLOCKS)
        if blocks > dataset.num_blocks():
            return dataset.repartition(blocks).materialize()
    return dataset


def transcribe(
    dataset: ray.data.Dataset,
    model: str | os.PathLike[str] | None = None,
    *,
    column: str | None = None,
    actors: int | None = None,
    num_cpus: int = 1,
    num_gpus: float = 0,
    precision: str | None = None,
    rows_per_batch: int | None = None,
    speaker_model: str | os.PathLike[str] | None = None,
    name_model: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> ray.data.Dataset:
    """Gives one row for each of the dataset's, with its transcript or its `error`. Rows may change their order.

    `column` holds files' bytes, which are dropped, or paths that every node can read. Each actor has one engine, on
    `num_cpus` cores or on its GPUs, and takes `rows_per_batch` at a time. Without `actors` they fill the cluster.
    """
    if rows_per_batch is None:
        rows_per_batch = 512 if num_gpus else 16  # a GPU's replicas take 128 each
    for name in LIST_ITEMS:
        if isinstance(items := options.get(name), Iterable) and not isinstance(items, str):
            options[name] = list(items)  # type: ignore[literal-required]  # an iterator could be read only once
    recording_options(options)  # so that a wrong one is raised here, and not in every actor
    for name, count in {"num_cpus": num_cpus, "rows_per_batch": rows_per_batch}.items():
        if not isinstance(count, int) or count < 1:
            raise BadValueError(f"{name} must be a whole number above 0, not {count!r}")
    size = {"device": "cuda"} if num_gpus else {"replicas": num_cpus, "threads": 1}
    models = {"model": model, "speaker_model": speaker_model, "name_model": name_model}
    paths = {key: os.path.abspath(name) for key, name in models.items() if name is not None and os.path.exists(name)}
    engine = {**models, **paths, "precision": precision, **size}
    return _in_small_blocks(dataset, rows_per_batch).map_batches(
        _Transcribe,
        fn_constructor_args=(column, engine, options),
        batch_format="pyarrow",
        batch_size=rows_per_batch,
        compute=ray.data.ActorPoolStrategy(size=actors) if actors else ray.data.ActorPoolStrategy(),
        num_cpus=num_cpus,
        num_gpus=num_gpus,
    )
