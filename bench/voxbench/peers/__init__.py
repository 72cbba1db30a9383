"""The models on other engines. Parakeet runs as three exported graphs, and Whisper in faster-whisper."""

GRAPHS = ("encoder", "predictor", "joint")
FASTER_WHISPER = "faster-whisper-int8"
