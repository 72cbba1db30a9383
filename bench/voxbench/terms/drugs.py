"""Synthesised orders for drugs whose names sound alike."""

import wave
from collections.abc import Collection, Sequence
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
OPPOSITES = (
    ("hypotensive", "hypertensive"),
    ("hypoglycemia", "hyperglycemia"),
    ("hypothyroid", "hyperthyroid"),
    ("hypokalemia", "hyperkalemia"),
    ("hypothermia", "hyperthermia"),
    ("bradycardia", "tachycardia"),
    ("abduction", "adduction"),
    ("afebrile", "febrile"),
    ("symptomatic", "asymptomatic"),
    ("inversion", "eversion"),
    ("intracellular", "intercellular"),
    ("microcytic", "macrocytic"),
    ("preoperative", "postoperative"),
    ("unilateral", "bilateral"),
    ("dysphagia", "dysphasia"),
    ("aphasia", "aphagia"),
    ("ileum", "ilium"),
    ("prostate", "prostrate"),
    ("perineal", "peroneal"),
    ("ureter", "urethra"),
    ("colectomy", "colostomy"),
    ("arthritis", "arteritis"),
    ("palpation", "palpitation"),
    ("perfusion", "profusion"),
    ("vesicle", "vesical"),
    ("osteopenia", "osteoporosis"),
    ("reflux", "reflex"),
    ("malleolus", "malleus"),
    ("cystitis", "mastitis"),
    ("anuresis", "enuresis"),
)


def synthesise_orders(
    folder: Path, drugs: Collection[str] = PARTNERS, sentences: Sequence[str] = SENTENCES
) -> list[Clip]:
    """Each row has the drug that is spoken."""
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    clips: list[Clip] = []
    for name in VOICES:
        voice = PiperVoice.load(
            *(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
        )
        for drug in drugs:
            for sentence in sentences:
                clips.append(Clip(folder / f"{len(clips)}.wav", {"text": sentence.format(drug), "drug": drug}))
                with wave.open(str(clips[-1].path), "wb") as file:
                    voice.synthesize_wav(clips[-1].text, file, steady)
    return clips
