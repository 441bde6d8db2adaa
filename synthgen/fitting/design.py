"""The `[layout]` of codes that share one design."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from synthgen.fitting.glyphs import ROWS, Found, Specimens, find_characters, likest_faces
from synthgen.fitting.measures import Measured
from synthgen.fontbook.catalogue import Catalogue

_MOST_CROPS = 200
_USUAL_PITCH = 0.62  # ems
_FEWEST_SKIPS = 0.04  # of the crops; as many may be characters that were found in the wrong place
_NARROW = "1Iil"


def fit_design(
    crops: Sequence[Measured], catalogue: Catalogue, glyphs: Collection[str]
) -> dict[str, Any]:
    if any(name.startswith("segments") for name in glyphs):
        return {}  # They bring their own cells, in which a 1 is off centre.
    specimens = Specimens(catalogue)
    step = len(crops) // _MOST_CROPS + 1
    tried = (find_characters(crop.label, crop.strip, specimens) for crop in crops[::step])
    found = [crop for crop in tried if crop]
    if not found:
        return {}
    settings: dict[str, Any] = {}
    if list(glyphs) == ["font"]:
        settings["layout.faces"] = likest_faces(found, specimens)
    # A side gets a quarter of the range on average; its rows, which are usually tighter, as much.
    ends = [_ends(crop) for crop in found]
    settings["words.margin"] = 0, round(min(2 * float(np.median(ends)), 2), 2)
    by_place: dict[int, list[float]] = defaultdict(list)
    narrow = []
    for crop in found:
        for place, pitch in _pitches(crop).items():
            by_place[place].append(pitch)
            if any(char in _NARROW for char in crop.label[place - 1 : place + 1]):
                narrow.append(pitch)
    gaps = {
        place: round(float(np.median(pitches) - 1) * _USUAL_PITCH, 2)
        for place, pitches in sorted(by_place.items())
        if len(pitches) > 0.7 * len(found) and np.percentile(pitches, 25) > 1.15
    }
    # Most fonts give all digits one width, so a few crops should be proportional in any case.
    if not narrow or np.median(narrow) > 0.93:
        settings["layout.fixed_pitch"] = 0.9
    skips = np.mean([_skips_a_cell(crop) for crop in found])
    if not gaps and skips > _FEWEST_SKIPS:
        settings["layout.skip"] = round(float(skips), 2)
    if gaps:
        dots = [_is_dotted(crop, place) for crop in found for place in gaps]
        settings |= {"layout.gaps": gaps, "layout.dot": round(float(np.mean(dots)), 2)}
    return settings


def _ends(crop: Found) -> float:
    """Ems of ground before or after the text."""
    starts, ends = zip(*crop.spans.values(), strict=True)
    pitch = (ends[-1] - starts[0]) / len(crop.label)
    return float((starts[0] + crop.strip.shape[1] - ends[-1]) / 2 / pitch * _USUAL_PITCH)


def _pitches(crop: Found) -> dict[int, float]:
    """From the nth letter or digit to the next, as a share of the crop's usual distance."""
    steps = {
        after: (sum(crop.spans[after]) - sum(crop.spans[before])) / 2
        for before, after in pairwise(crop.spans)
        if crop.label[before : after + 1].isalnum()
    }
    usual = float(np.median(list(steps.values()) or [1]))
    return {place: step / usual for place, step in steps.items()}


def _skips_a_cell(crop: Found) -> bool:
    pitches = list(_pitches(crop).values())
    return len(pitches) > 1 and max(pitches) > 1.75 * min(pitches)


def _is_dotted(crop: Found, place: int) -> bool:
    if not {place - 1, place} <= crop.spans.keys():
        return False
    centre = (crop.spans[place - 1][1] + crop.spans[place][0]) // 2
    rows = crop.strip[:, max(centre - 1, 0) : centre + 2].mean(axis=1)
    third = ROWS // 3
    return bool(rows[third:-third].max() > np.median(rows) + 0.15)
