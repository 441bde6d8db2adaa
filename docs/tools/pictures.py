"""Draws the pictures in docs/pictures, from the bundled assets."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import synthgen
from synthgen.files import bundled
from synthgen.inspection.sheet import contact_sheet, save_picture
from synthgen.paint.materials import MATERIALS
from synthgen.typeset.glyphs import GLYPHS
from synthgen.typeset.paths import PATHS

FOLDER = Path(__file__).parents[1] / "pictures"
CHANCES = {
    "type": "embolden slant spaced initial outline underline",
    "ink": "shadow extrusion texture",
    "light": "uneven shade glare glow dull dim",
    "camera": "defocus motion low_resolution overexposed sharpen",
    "words": "curved cylinder perspective rotated steep neighbours small_print rule occluded "
    "blended photo split textured",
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
CLEAR = {
    **dict.fromkeys(("camera.defocus", "camera.motion", "camera.low_resolution", "light.dull"), 0),
    **dict.fromkeys(("words.neighbours", "words.curved", "words.perspective", "words.rule"), 0),
    **{"camera.noise": 1, "camera.quality": 95, "words.size": 48, "words.tight": 0},
    "text.patterns": "MARKET|Bakery|HOTEL|Garden|OPEN|Coffee|BOOKS|Plaza|TAXI|Studio|NORTH|Fresh",
}
LIGHT_WALL = {"ink.palette": [{"ground": "#d8d0c0", "ink": "#901818"}], "words.margin": 0.3}
SUITING = {
    "lcd": {"text.patterns": r"\d{3}\.\d", "words.photo": 0},
    "led": {"text.patterns": r"[01]\d:[0-5]\d", "words.photo": 0},
    "embossed": {"text.patterns": r"\d{4}"},
    "standoff": LIGHT_WALL,
}


def draw(count, kind="words", recipe="default", settings=None, seed=0):
    return list(islice(synthgen.stream(kind, recipe, settings, seed=seed), count))


def gallery():
    """One word with each effect alone."""
    return [
        replace(draw(1, "words", "plain", PLAIN | changes, 2)[0], label=next(iter(changes), "none"))
        for changes in [{}, *({effect: 1} | NEEDS.get(effect, {}) for effect in EFFECTS)]
    ]


def shown(name, count, recipe, settings, seed=1):
    return [replace(sample, label=name) for sample in draw(count, "words", recipe, settings, seed)]


def materials():
    return [
        sample
        for seed, name in enumerate(MATERIALS.items)
        for sample in shown(
            name, 4, "plain", CLEAR | {"ink.materials": name} | SUITING.get(name, {}), seed
        )
    ]


def shapes():
    curved = {"words.curved": 1, "words.cylinder": 0, "text.patterns": "CARNIVAL|Harbour|WELCOME"}
    cases = {
        name: {"type.glyphs": name, "text.patterns": r"[ACEFH]\d\d\.\d"} for name in GLYPHS.items
    }
    cases |= {name: curved | {"type.paths": name} for name in PATHS.items}
    cases |= {name: {f"type.{name}": 1} for name in ("jitter", "steps")}
    cases |= {
        name: {f"type.{name}": 1, "text.patterns": r"\$\d\d\.\d\d"}
        for name in ("superscript", "subscript")
    }
    cases["badge"] = {
        "words.badge": 1,
        "text.patterns": "CARNIVAL|Harbour|WELCOME",
        "type.curve_by": [120, 170],
    }
    cases["rows"] = {"text.patterns": r"[A-H]{2}\n\d{5}", "layout.frame": 1, "words.margin": 0.3}
    cases["rows"] |= {"layout.rows": [{"size": 0.6, "gaps": {1: 0.8}}, {"size": 1}]}
    samples = []
    for seed, (name, settings) in enumerate(cases.items()):
        samples += shown(name, 3, "plain", CLEAR | settings, seed)
    return samples


def recipes():
    counts = {"hard": 16, "caption": 12, "lcd": 8, "dot-matrix": 8, "embossed": 10, "seal": 10}
    return [
        sample
        for name, count in counts.items()
        for sample in shown(name, count, name, {"text.lang": "zh"} if name == "caption" else {})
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
        "materials": (materials(), False),
        "shapes": (shapes(), False),
        "recipes": (recipes(), False),
        "effects": (gallery(), False),
        "scenes": (fullest_places(), True),
        "classics": (classics, True),
    }
    for name, (samples, scenes) in sheets.items():
        save_picture(contact_sheet(samples, scenes, boxes=False), FOLDER / f"{name}.jpg")


if __name__ == "__main__":
    main()
