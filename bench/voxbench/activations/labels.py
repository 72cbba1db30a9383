"""Compares a token classifier in float32 with transformers, while a speech model runs on the same replicas."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
import transformers


def main() -> int:
    if len(sys.argv) != 6:
        sys.exit("Usage: bench/labels CHECKPOINT TEXT SPEECH_CHECKPOINT RECORDING")
    core, checkpoint, text, speech_model, recording = sys.argv[1:]
    with tempfile.NamedTemporaryFile() as samples:
        raw = ["-t", "2", "-ar", "16000", "-ac", "1", "-f", "f32le", samples.name]
        subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", "-i", recording, *raw], check=True)
        command = [core, "labels", checkpoint, text, speech_model, samples.name, "--precision", "float32"]
        rows = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    model = transformers.BertForTokenClassification.from_pretrained(checkpoint, dtype=torch.float32)
    torch.set_grad_enabled(False)
    same = 0
    for line, row in zip(Path(text).read_text().splitlines(), rows, strict=True):
        tokens = tokenizer(line, return_tensors="pt")["input_ids"]
        same += row == {"tokens": tokens[0].tolist(), "labels": model(tokens).logits[0].argmax(dim=1).tolist()}
    labelled = sum(label != 0 for row in rows for label in row["labels"])
    print(f"{same} of {len(rows)} lines have transformers' tokens and labels. {labelled} tokens are in names.")
    return 0 if same == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
