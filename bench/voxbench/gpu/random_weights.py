"""Writes a checkpoint with the default model's shapes and seeded random weights, which searches as the real one does.

Arguments: FOLDER SHAPES CLIP... SHAPES is a JSON object of changes to config.json. It works on the CPU.
The encoder's time does not depend on its weights, but the search's does, so the joint's biases are fitted on the clips.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.initialization import no_init_weights
from transformers.models.parakeet.generation_parakeet import ParakeetTDTDecoderCache

from voxbench.gpu import STEPS_PER_SECOND, TOKENS_PER_SECOND, Result, bundle
from voxbench.gpu.features import Features, read_clips_by_length

SEED = 1
ROWS_PER_SECOND = 12.5
CLIPS_OF_EACH_LENGTH = 2
FITTING_ROUNDS = 10

# Small branches keep what the rows heard. With large ones, the rows of a deep random encoder all become alike.
BRANCH_ENDS = ("linear2.weight", "o_proj.weight", "pointwise_conv2.weight")
BRANCH_GAIN = 0.3

# Beside the encoder's 1. A search that a near-tie led astray soon comes back if the predictor has less say.
PREDICTOR_SPREAD = 0.3
BLANK_GAIN = 4
BANNED = -30.0


def random_model(shapes: Result) -> Any:
    settings = json.loads((bundle.SHAPES / "config.json").read_text())
    encoder = settings["encoder_config"] | shapes.get("encoder_config", {})
    config = transformers.ParakeetTDTConfig.from_dict(settings | shapes | {"encoder_config": encoder})
    with no_init_weights():
        model = transformers.ParakeetForTDT(config).eval()
    torch.manual_seed(SEED)
    for name, tensor in model.state_dict().items():
        if tensor.dim() > 1:
            gain = BRANCH_GAIN if name.endswith(BRANCH_ENDS) else 1
            tensor.normal_(0, 1 if "embedding" in name else gain * tensor[0].numel() ** -0.5)
        elif tensor.is_floating_point():
            # Zero biases and unit norms would hide a tensor that a kernel ignores.
            tensor.normal_(1 if name.endswith(("weight", "running_var")) else 0, 0.05)
    model.generation_config = transformers.GenerationConfig(
        decoder_start_token_id=config.blank_token_id,
        pad_token_id=config.pad_token_id,
        suppress_tokens=list(range(config.vocab_size, model.joint.head.out_features)),
    )
    return model


def standardise(layer: Any, inputs: Any, spread: float) -> None:
    """Makes the layer's outputs for such inputs vary by `spread` around zero."""
    layer.weight *= spread / layer(inputs).std(0).mean()
    layer.bias -= layer(inputs).mean(0)


def shape_joint(model: Any, heard: Any) -> None:
    """Blanks move on by one row and tokens by two or three, so no stretch of speech is long without a word."""
    config, decoder, head = model.config, model.decoder, model.joint.head
    standardise(model.encoder_projector, heard, 1)
    spoken = decoder.lstm(decoder.embedding(torch.randint(config.vocab_size, (len(heard), 4))))[0][:, -1]
    standardise(decoder.decoder_projector, spoken, PREDICTOR_SPREAD)
    hidden = torch.relu(model.encoder_projector(heard) + decoder.decoder_projector(spoken))
    standardise(head, hidden, 1)

    blank, first = config.blank_token_id, config.vocab_size
    logits = head(hidden)
    best_token, best_duration = logits[:, :first].amax(1).mean(), logits[:, first + 2 : first + 4].amax(1).mean()
    head.weight[blank] *= BLANK_GAIN
    head.bias[blank] = head.bias[blank] * BLANK_GAIN + best_token
    head.weight[first + 1] = head.weight[blank]
    head.bias[first + 1] = head.bias[blank] - best_token + best_duration
    # After a token of duration 0, transformers may never move on.
    head.bias[first] = head.bias[first + 4 :] = BANNED


def search(model: Any, encoded: list[Any]) -> tuple[float, float]:
    """Greedily, and gives the steps and the tokens for each second."""
    blank, first = model.config.blank_token_id, model.config.vocab_size
    lengths = torch.tensor([len(rows) for rows in encoded])
    padded = torch.nn.utils.rnn.pad_sequence(encoded, batch_first=True)
    clips, rows = torch.arange(len(encoded)), torch.zeros_like(lengths)
    cache = ParakeetTDTDecoderCache(model.config)
    chosen, steps, tokens = torch.full_like(lengths, blank), 0, 0
    while (running := rows < lengths).any():
        predicted = model.decoder(chosen[:, None], cache=cache)[:, 0]
        logits = model.joint(predicted, padded[clips, rows.minimum(lengths - 1)])
        chosen = logits[:, :first].argmax(1)
        rows = rows + logits[:, first:].argmax(1)
        steps += int(running.sum())
        tokens += int((running & (chosen != blank)).sum())
    seconds = int(lengths.sum()) / ROWS_PER_SECOND
    return steps / seconds, tokens / seconds


def fit_biases(model: Any, encoded: list[Any]) -> None:
    """The blank's bias sets the blanks, and that of the longer duration the tokens."""
    bias, blank, first = model.joint.head.bias, model.config.blank_token_id, model.config.vocab_size
    for number in range(FITTING_ROUNDS):
        steps, tokens = search(model, encoded)
        pace = 3 / (3 + number)
        blanks_missing = (STEPS_PER_SECOND - TOKENS_PER_SECOND) - (steps - tokens)
        bias[[blank, first + 1]] += pace * BLANK_GAIN / 3 * max(-3, blanks_missing)
        # As it will be once the blanks are right.
        rows_per_token = (ROWS_PER_SECOND - (steps - tokens)) / max(tokens, 1)
        wanted = (ROWS_PER_SECOND - (STEPS_PER_SECOND - TOKENS_PER_SECOND)) / TOKENS_PER_SECOND
        bias[first + 2] -= pace * 4 * (wanted - rows_per_token)


def main(name: str, shapes: str, *clips: str) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model, features = random_model(json.loads(shapes)), Features(bundle.SHAPES, "cpu")
    heard = []
    for group in read_clips_by_length(list(clips)):
        batch = torch.stack(list(group.values())[:: max(1, len(group) // CLIPS_OF_EACH_LENGTH)])
        heard += list(model.encoder(features(batch)).last_hidden_state)
    shape_joint(model, torch.cat(heard))
    fit_biases(model, [model.encoder_projector(rows) for rows in heard])

    # In bfloat16, so that both engines start from the very same numbers.
    model.bfloat16().save_pretrained(folder := Path(name))
    shutil.copy(bundle.SHAPES / "processor_config.json", folder)
    vocabulary = {f"\u2581{token}": token for token in range(model.config.vocab_size - 1)}
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    print(json.dumps({"seed": SEED, "parameters": model.num_parameters()}))


if __name__ == "__main__":
    with torch.no_grad():
        main(*sys.argv[1:])
