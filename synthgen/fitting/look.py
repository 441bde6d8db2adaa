"""The settings that make pictures like the real ones, found by drawing and measuring."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synthgen.fitting.colours import Colours, fit_palette
from synthgen.fitting.measures import Figures, Measured, measure
from synthgen.fitting.trials import trial
from synthgen.paint.colour import LUMA
from synthgen.sample import Sample

Column = NDArray[np.float64]
Columns = dict[str, Column]

_DAMPING = (1, 1, 0.8, 0.6, 0.4)  # for each round
_DRAWN = 160
_SWATCHES = 20
# What text of one design lacks.
_VARIETY = ("type.spaced", "type.initial", "type.underline", "ink.extrusion", "words.cylinder")
_ASKEW = 5  # degrees


class _Knob(NamedTuple):
    """A number that is turned until a summary of one figure is that of the real crops."""

    figure: str
    summary: Callable[[Column], Any]
    gain: float
    """How far it turns for a difference of 1 in the summary."""
    start: float
    lowest: float
    highest: float


def _at(percent: float) -> Callable[[Column], Any]:
    return lambda column: np.percentile(column, percent)


def _log_at(percent: float) -> Callable[[Column], Any]:
    return lambda column: np.log(np.percentile(column, percent))


def _scatter(column: Column) -> Any:
    return np.abs(column - np.median(column)).mean()


_KNOBS = {
    "small": _Knob("height", _log_at(12), 1, math.log(16), math.log(8), math.log(256)),
    "large": _Knob("height", _log_at(88), 1, math.log(45), math.log(12), math.log(256)),
    "width": _Knob("stretch", _log_at(50), 0.8, 0, math.log(0.6), math.log(1.6)),
    "least_margin": _Knob("margin", _at(20), 0.6, 0.05, 0, 1),
    "most_margin": _Knob("margin", _at(75), 3, 0.3, 0, 2.5),
    "side_margin": _Knob("ends", _at(93), 6, 0, 0, 3),
    "rotation": _Knob("tilt", _scatter, 4, 8, 1, 40),
    "slant": _Knob("lean", lambda column: (np.abs(column) > _ASKEW).mean(), 1, 0.1, 0, 1),
    "least_blur": _Knob("blur", _at(25), 0.4, 0.01, 0, 0.08),
    "most_blur": _Knob("blur", _at(85), 0.6, 0.05, 0.01, 0.11),
    "least_noise": _Knob("noise", _at(25), 1, 1, 0, 15),
    "most_noise": _Knob("noise", _at(85), 1.5, 6, 1, 30),
    "contrast": _Knob("contrast", _log_at(50), 1, 0.1, 0, 0.5),
    "boldness": _Knob("boldness", np.mean, 6, 0.4, 0, 1),
    "clutter": _Knob("clutter", _at(50), 8, 0.5, 0.1, 1),
    "pictures": _Knob("clutter", _at(85), 3, 0, 0, 0.4),
    "rules": _Knob("rules", np.mean, 0.7, 0.3, 0, 0.9),
}


def columns(crops: Sequence[Measured]) -> Columns:
    return dict(zip(Figures._fields, np.array([crop.figures for crop in crops]).T, strict=True))


def fit_look(
    crops: Sequence[Measured], given: dict[str, Any], designed: bool, rounds: int = len(_DAMPING)
) -> tuple[dict[str, Any], list[Sample]]:
    """`given` with the fitted settings, and some crops that are drawn with them."""
    real = columns(crops)
    values = {name: knob.start for name, knob in _KNOBS.items()}
    for number, damping in enumerate((*_DAMPING[:rounds], 0)):
        settings = _look(values, crops, real, given, designed)
        samples = [sample for sample, _ in trial(settings, _DRAWN, number)]
        drawn = columns(measured(samples))
        for name, knob in _KNOBS.items():
            short = knob.summary(real[knob.figure]) - knob.summary(drawn[knob.figure])
            turned = values[name] + damping * knob.gain * float(short)
            values[name] = min(max(turned, knob.lowest), knob.highest)
    return settings, samples


def measured(samples: Sequence[Sample]) -> list[Measured]:
    return [crop for sample in samples if (crop := measure(sample.image, sample.label))]


def _look(
    knobs: dict[str, float],
    crops: Sequence[Measured],
    real: Columns,
    given: dict[str, Any],
    designed: bool,
) -> dict[str, Any]:
    def span(low: float, high: float) -> tuple[float, float]:
        return min(low, high), max(low, high)

    tilt, leans = float(np.median(real["tilt"])), real["lean"][np.abs(real["lean"]) > _ASKEW]
    askew = float(((np.abs(real["tilt"]) > _ASKEW / 2) | (np.abs(real["lean"]) > _ASKEW)).mean())
    _, at_ends = given.get("words.margin", (0, 0))
    bold, clutter, soft = knobs["boldness"], knobs["clutter"], knobs["most_blur"]
    settings: dict[str, Any] = {
        "type.weight": (round(250 + 400 * bold), round(550 + 350 * bold)),
        "type.embolden": max(1.5 * bold - 0.5, 0),
        "type.slant": knobs["slant"],
        "type.outline": float(np.mean([crop.colours.outline is not None for crop in crops])),
        "ink.contrast": (round(np.clip(np.percentile(real["contrast"], 3), 25, 120)), 255),
        "ink.palette": fit_palette(
            [_stronger(crop.colours, math.exp(knobs["contrast"])) for crop in _believed(crops)],
            _SWATCHES,
        ),
        "light.uneven": clutter,
        "light.shade": 0.15 * clutter,
        "light.dull": 0.15,  # The palette holds the real light already.
        "light.dim": 0.08,
        "camera.defocus": 0.9,
        "camera.defocus_by": span(knobs["least_blur"], soft),
        "camera.motion": min(4 * soft, 0.15),
        "camera.low_resolution": min(8 * soft, 0.3),
        "camera.noise": span(knobs["least_noise"], knobs["most_noise"]),
        "words.margin": span(knobs["least_margin"], max(knobs["most_margin"], at_ends)),
        "words.tight": 0,
        "words.rotated": 0.9,
        "words.rotation": (tilt - knobs["rotation"], tilt + knobs["rotation"]),
        "words.perspective": 0.6 * askew,
        "words.curved": 0 if designed else 0.1 * askew,
        "words.textured": clutter,
        "words.photo": knobs["pictures"],
        "words.busy": 0.7,
        "words.split": knobs["pictures"] / 2,
        "words.side_margin": (0, knobs["side_margin"]),
        "words.clipped": 0.3,
    }
    if leans.size:
        settings["type.slant_by"] = tuple(np.percentile(leans, (8, 92)).clip(-45, 45).tolist())
    if "words.height" not in given:
        settings["words.size"] = span(math.exp(knobs["small"]), math.exp(knobs["large"]))
    if "words.width" not in given:
        settings["type.width"] = 0.85 * math.exp(knobs["width"]), 1.18 * math.exp(knobs["width"])
    if designed:
        settings |= dict.fromkeys(_VARIETY, 0)
        settings |= {"type.tracking": (0, 0.2), "layout.frame": knobs["rules"]}
        settings |= {"words.neighbours": 0, "words.rule": knobs["rules"] / 2}
    else:
        settings |= {"words.neighbours": knobs["rules"] / 2, "words.rule": knobs["rules"]}
    fitted = {key: _rounded(value) for key, value in settings.items()}
    return fitted | given | {"words.margin": fitted["words.margin"]}


def _believed(crops: Sequence[Measured]) -> list[Measured]:
    """A very few crops of the other polarity are those whose ground was taken for ink."""
    light = [bool((crop.colours.ink - crop.colours.ground) @ LUMA > 0) for crop in crops]
    counts = Counter(light)
    return [crop for crop, own in zip(crops, light, strict=True) if counts[own] > 0.04 * len(crops)]


def _stronger(colours: Colours, gain: float) -> Colours:
    """Blur has weakened the real ink, and will weaken the drawn ink again."""
    step = colours.ink - colours.ground
    # Only until a channel is full, since going on would change the hue.
    room = np.where(step > 0, 255 - colours.ground, colours.ground) / np.maximum(np.abs(step), 1)
    return colours._replace(ink=colours.ground + step * np.clip(room.min(), 1, gain))


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    return (
        round(value, 3 if abs(value) < 0.1 else 2 if abs(value) < 2 else 0)
        if isinstance(value, float)
        else value
    )
