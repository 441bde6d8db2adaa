"""Checks of labels against pixels, written without the engine's own geometry."""

from itertools import islice

import cv2
import numpy as np
import regex
import shapely

import synthgen
from synthgen.files import bundled

# Black or coloured letters straight on the ground, with nothing else in the picture.
BARE = {
    "camera.enabled": False,
    "light": {"uneven": 0, "shade": 0, "dull": 0, "glare": 0, "glow": 0, "dim": 0},
    "ink": {
        "shadow": 0,
        "extrusion": 0,
        "texture": 0,
        "contrast": 230,
        "colourful": 0,
        "fitted": 0,
    },
    "type.underline": 0,
    "type.outline": 0,
    "words.neighbours": 0,
    "words.rule": 0,
    "words.small_print": 0,
    "words.split": 0,
    "words.badge": 0,
    "words.clipped": 0,
    "scenes.badge": 0,
    "words.occluded": 0,
    "scenes.ornaments": 0,
    "scenes.pictures": 0,
    "scenes.occluded": 0,
    "scenes.night": 0,
}

LEVEL = {f"words.{name}": 0 for name in ("perspective", "rotated", "steep", "curved", "badge")}
LEVEL |= {"words.vertical_latin": 0, "type.jitter": 0, "type.steps": 0}


def font(name):
    return next(bundled("fonts").glob(f"*/{name}.woff2"))


def draw(count, settings=None, kind="words", recipe="default", seed=0):
    return list(islice(synthgen.stream(kind, recipe, settings, seed=seed), count))


def corpus(folder, *lines):
    path = folder / "corpus.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return {"text.corpus": [path]}


def solid(folder, level):
    path = folder / f"solid{level}.png"
    cv2.imwrite(str(path), np.full((300, 400, 3), level, np.uint8))
    return {"backgrounds": [path], "surfaces.existing_text": False}


def grey(sample):
    return cv2.cvtColor(sample.image, cv2.COLOR_RGB2GRAY)


def centres(ink):
    rows, columns = np.nonzero(ink)
    return np.stack((columns + 0.5, rows + 0.5), axis=1)


def inside(shape, points, slack=0.0):
    return shapely.contains_xy(shapely.Polygon(shape).buffer(slack), *points.T)


def signed_area(quad):
    x, y = quad.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def assert_well_formed(sample):
    """Every shape is simple, clockwise on screen and in frame, and the texts agree."""
    assert sample.image.shape == (sample.height, sample.width, 3)
    shapes = [line.quad for line in sample.lines]
    for word in sample.words:
        shapes += [word.quad, *(char.quad for char in word.chars)]
        shapes += [] if word.polygon is None else [word.polygon]
        visible = [c for c in regex.findall(r"\X", word.text) if not regex.fullmatch(r"\p{DI}+", c)]
        assert [char.text for char in word.chars] == visible
    for shape in shapes:
        assert shapely.Polygon(shape).is_valid and signed_area(shape) > 0, sample.label
        assert (shape >= 0).all() and (shape <= (sample.width, sample.height)).all(), sample.label
    assert sample.label == "\n".join(line.text for line in sample.lines)
    for number, line in enumerate(sample.lines):
        words = [word.text for word in sample.words if word.line == number]
        assert "".join(words) == "".join(line.text.split())


def assert_boxes_fit(sample, ink, faint_ink):
    """`ink` lies in the boxes of words and characters, and `faint_ink` reaches their four sides."""
    points, faint = centres(ink), centres(faint_ink)
    in_word, in_char = np.zeros((2, len(points)), bool)
    for word in filter(lambda word: word.text, sample.words):
        held = inside(word.quad, points, 1)
        in_word |= held if word.polygon is None else held & inside(word.polygon, points, 1)
        height = np.linalg.norm(word.quad[3] - word.quad[0])
        slack = 2 + 0.1 * max(min(height, np.linalg.norm(word.quad[1] - word.quad[0])), 0)
        for char in word.chars:
            in_char |= inside(char.quad, points, 1)
            own = faint[inside(char.quad, faint, 1)]
            assert len(own), (sample.label, char.text, word.font)
            if word.polygon is None and word.text.isascii():
                for side in zip(char.quad, np.roll(char.quad, -1, axis=0), strict=True):
                    gap = shapely.LineString(side).distance(shapely.MultiPoint(own))
                    assert gap < slack, (sample.label, char.text, word.font)
    assert in_word.all() and in_char.all(), (sample.label, sample.words[0].font)
