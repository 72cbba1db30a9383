"""Rewrites the files of a checkpoint folder."""

import json

WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"


def edit_json(path, edit):
    content = json.loads(path.read_text())
    edit(content)
    path.write_text(json.dumps(content))


def read_parts(path):
    """The header and the bytes after it."""
    whole = path.read_bytes()
    start = 8 + int.from_bytes(whole[:8], "little")
    header = json.loads(whole[8:start])
    header.pop("__metadata__", None)
    return header, whole[start:]


def write_parts(path, header, data):
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def read_tensors(path):
    """By name, in the file's order. Each has its dtype, shape and data."""
    header, data = read_parts(path)
    entries = sorted(header.items(), key=lambda item: item[1]["data_offsets"])
    return {name: entry | {"data": data[slice(*entry["data_offsets"])]} for name, entry in entries}


def write_tensors(path, tensors):
    header, data = {}, bytearray()
    for name, tensor in tensors.items():
        offsets = [len(data), len(data) + len(tensor["data"])]
        header[name] = {"dtype": tensor["dtype"], "shape": tensor["shape"], "data_offsets": offsets}
        data += tensor["data"]
    write_parts(path, header, data)


def shard(folder, count=3):
    """Deals the tensors out to shards, and returns the shards' paths."""
    tensors = read_tensors(folder / WEIGHTS)
    (folder / WEIGHTS).unlink()
    files = [f"model-{number + 1:05}-of-{count:05}.safetensors" for number in range(count)]
    places = {name: files[number % count] for number, name in enumerate(tensors)}
    for file in files:
        write_tensors(folder / file, {name: tensor for name, tensor in tensors.items() if places[name] == file})
    (folder / INDEX).write_text(json.dumps({"metadata": {}, "weight_map": places}))
    return [folder / file for file in files]
