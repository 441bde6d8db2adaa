"""Draws the pictures in docs/pictures, from the bundled assets."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import synthgen
from synthgen.files import bundled
from synthgen.inspection.sheet import contact_sheet, save_picture

FOLDER = Path(__file__).parents[1] / "pictures"
CHANCES = {
    "type": "embolden slant spaced initial outline underline",
    "ink": "shadow extrusion texture",
    "light": "uneven shade glare glow dull",
    "camera": "defocus motion low_resolution overexposed sharpen",
    "words": "curved cylinder perspective rotated neighbours rule occluded blended photo textured",
}
EFFECTS = [f"{section}.{name}" for section, names in CHANCES.items() for name in names.split()]
NEEDS = {"words.cylinder": {"words.curved": 1}}
PLAIN = dict.fromkeys(EFFECTS, 0) | {
    "fonts": [bundled("fonts") / "latin/RobotoSlab-Regular.woff2"],
    "text.patterns": "MARKET",
    "ink.palette": [{"ground": "#35618f", "ink": "#f0dc9a", "outline": "#301008", "spread": 0}],
    "ink.depth": 0.08,
    "camera.noise": 0,
    "camera.quality": 95,
    "type.width": 1,
    "words.size": 34,
    "words.margin": 0.4,
}


def draw(count, kind="words", recipe="default", settings=None, seed=0):
    return list(islice(synthgen.stream(kind, recipe, settings, seed=seed), count))


def gallery():
    """One word with each effect alone."""
    return [
        replace(draw(1, settings=PLAIN | changes, seed=2)[0], label=next(iter(changes), "none"))
        for changes in [{}, *({effect: 1} | NEEDS.get(effect, {}) for effect in EFFECTS)]
    ]


def fullest_places():
    """Six real places, each in the view that holds most words."""
    scenes = sorted(draw(320, "scenes"), key=lambda scene: len(scene.words))
    fullest = {s.background.file: s for s in scenes if s.background.file.startswith("scenes/")}
    return sorted(fullest.values(), key=lambda scene: len(scene.words))[-6:]


def main():
    classics = [
        replace(sample, label=recipe)
        for recipe in ("synthtext", "verisimilar", "default")
        for sample in draw(1, "scenes", recipe, seed=3)
    ]
    sheets = {
        "words": (draw(60), False),
        "multilingual": (draw(60, recipe="multilingual"), False),
        "effects": (gallery(), False),
        "scenes": (fullest_places(), True),
        "classics": (classics, True),
    }
    for name, (samples, scenes) in sheets.items():
        save_picture(contact_sheet(samples, scenes, boxes=False), FOLDER / f"{name}.jpg")


if __name__ == "__main__":
    main()
