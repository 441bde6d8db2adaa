"""Scores for recognition."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein


def fold(text: str) -> str:
    """The usual protocol, for any script: lower case, with only letters, their marks and digits."""
    text = unicodedata.normalize("NFKC", text).lower()
    return "".join(char for char in text if unicodedata.category(char)[0] in "LMN")


def score_texts(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    """From (truth, prediction). A truth with no letter or digit is left out, and counted."""
    count = left_out = right = exact = 0
    similarity = 0.0
    for truth, prediction in pairs:
        wanted, found = fold(truth), fold(prediction)
        if not wanted:
            left_out += 1
            continue
        count += 1
        right += wanted == found
        exact += truth == prediction
        similarity += Levenshtein.normalized_similarity(wanted, found)
    total = max(count, 1)
    return {
        "word_accuracy": right / total,
        "exact_accuracy": exact / total,
        "one_minus_ned": similarity / total,
        "samples": count,
        "left_out": left_out,
    }
