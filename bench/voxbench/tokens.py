"""How far two runs' tokens agree."""

import difflib
from collections.abc import Sequence

Tokens = Sequence[Sequence[int]]


def agreement(expected: Tokens, found: Tokens) -> dict[str, float]:
    """`found` may go round the clips several times."""
    pairs = [(expected[number % len(expected)], own) for number, own in enumerate(found)]
    matchers = (difflib.SequenceMatcher(None, *pair, autojunk=False) for pair in pairs)
    shared = [sum(block.size for block in matcher.get_matching_blocks()) for matcher in matchers]
    longer = [max(map(len, pair)) for pair in pairs]
    return {
        "clips": len(pairs),
        "differing": sum(first != second for first, second in pairs),
        "shared_tokens": sum(shared) / max(1, sum(longer)),
        "garbled": sum(3 * same < length for same, length in zip(shared, longer, strict=True)),
    }
