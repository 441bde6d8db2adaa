"""The glyph sources and materials that real crops are most like."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from synthgen.fitting.likeness import compare, normalised, shapes, surfaces
from synthgen.fitting.trials import trial
from synthgen.geometry import Floats
from synthgen.paint.materials import MATERIALS
from synthgen.paint.materials.flat import Paint
from synthgen.typeset.glyphs import GLYPHS

_FOR_EACH_SOURCE, _FOR_EACH_MATERIAL = 100, 40  # trial crops
# Lifts vary by chance, so a kind has to beat the usual one by this much.
_CLEARLY = 1.3
_LEAST_PAINT = 0.2
UNLIKE = 0.4
"""Real text of any kind that can be drawn lies nearer than this to what is drawn."""
# What comes with a display, and is too rare or too small to measure.
_DISPLAY: dict[str, Any] = {
    "type.subscript": 0.45,
    "type.tracking": (0, 0.08),
    "layout.frame": 0,
    "light.glare": 0.3,
    "light.dim": 0.3,
    "words.side_margin": (0, 1.2),
    "words.small_print": 0.6,
    "words.rule": 0.6,
    "words.occluded": 0.1,
    "words.blended": 0.25,
}


def fit_glyphs(
    real: Sequence[Floats], labels: Sequence[str], given: dict[str, Any]
) -> dict[str, Any]:
    """Nothing, if fonts serve."""
    names = [
        name
        for name, source in GLYPHS.items.items()
        if sum(map(source.characters.issuperset, labels)) > 0.8 * len(labels)
    ]
    if not names:
        return {}
    settings = given | {"type.glyphs": ["font", *names], "ink.materials": "paint:2,embossed"}
    samples = [sample for sample, _ in trial(settings, _FOR_EACH_SOURCE * (len(names) + 1))]
    kinds = [s.words[0].font if s.words[0].font in names else "font" for s in samples]
    lifts = compare(real, [normalised(s.image, s.label) for s in samples], kinds, shapes).lifts
    best = max(lifts, key=lifts.__getitem__)
    if lifts[best] < _CLEARLY * lifts.get("font", 0) or best == "font":
        return {}
    weights = {name: round(20 * (lift / lifts[best]) ** 2.5) for name, lift in lifts.items()}
    weights = {name: weights[name] for name in (best, "font") if weights.get(name)}
    return {"type.glyphs": weights} | (_DISPLAY if best.startswith("segments") else {})


def fit_materials(real: Sequence[Floats], given: dict[str, Any]) -> dict[str, Any]:
    """Nothing, if paint serves."""
    # Patches are compared in grey, which cannot tell one fill of paint from another.
    names = {
        kind: name
        for name, kind in MATERIALS.items.items()
        if getattr(kind, "fill", Paint.fill) is Paint.fill
    }
    even = dict.fromkeys(names.values(), 1) | {"paint": 3}
    settings = {"type.glyphs": "font"} | given | {"ink.materials": even}
    drawn = trial(settings, _FOR_EACH_MATERIAL * sum(even.values()))
    pool, kinds = [normalised(s.image, s.label) for s, _ in drawn], [names[k] for _, k in drawn]
    lifts = Counter[str]()
    for describe in (surfaces, shapes):
        lifts.update(compare(real, pool, kinds, describe).lifts)
    excess = {name: lift / max(lifts["paint"], 1.5) - _CLEARLY for name, lift in lifts.items()}
    # A material that is made for the chosen glyphs, as a display is for segments, needs no lead.
    for source in given.get("type.glyphs", {}).keys() - {"font"}:
        for kind, name in names.items():
            if kind.needs.glyphs[:1] == (source,):
                excess[name] = max(excess.get(name, 0), 0) + 0.6
    weights = {name: round(20 * lead) for name, lead in excess.items() if lead > 0.1}
    if not weights:
        return {}
    total = sum(weights.values())
    return {"ink.materials": weights | {"paint": max(20 - total, round(_LEAST_PAINT * total))}}
