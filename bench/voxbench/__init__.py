"""Measures voxmill's speed, accuracy and footprint. The commands are in bench/, and tests/accuracy shares the code."""


class BenchError(Exception):
    """A measurement could not be made. The message is for the user."""
