"""Synthesised orders for drugs whose names sound alike."""

import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from voxbench.manifest import Clip

VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium")
PAIRS = (
    ("hydroxyzine", "hydralazine"),
    ("Celexa", "Celebrex"),
    ("clonidine", "Klonopin"),
    ("clonazepam", "lorazepam"),
    ("metformin", "metronidazole"),
    ("tramadol", "trazodone"),
    ("bupropion", "buspirone"),
    ("prednisone", "prednisolone"),
    ("lamotrigine", "lamivudine"),
    ("Zantac", "Xanax"),
    ("Zyprexa", "Zyrtec"),
    ("dopamine", "dobutamine"),
    ("hydrocodone", "oxycodone"),
    ("glipizide", "glyburide"),
    ("fluoxetine", "duloxetine"),
    ("Plavix", "Paxil"),
    ("quinine", "quinidine"),
    ("vinblastine", "vincristine"),
    ("ephedrine", "epinephrine"),
    ("cisplatin", "carboplatin"),
)
PARTNERS = {drug: other for pair in PAIRS for drug, other in (pair, pair[::-1])}
SENTENCES = ("The patient takes {} every morning.", "We will stop the {} and see her again next week.")


def synthesise_orders(folder: Path) -> list[Clip]:
    """Each row has the drug that is spoken."""
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    clips: list[Clip] = []
    for name in VOICES:
        voice = PiperVoice.load(
            *(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
        )
        for drug in PARTNERS:
            for sentence in SENTENCES:
                clips.append(Clip(folder / f"{len(clips)}.wav", {"text": sentence.format(drug), "drug": drug}))
                with wave.open(str(clips[-1].path), "wb") as file:
                    voice.synthesize_wav(clips[-1].text, file, steady)
    return clips
