"""The stages that carry out a crop's plan. None of them draws a random number."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Image, Mask, Points, shift
from synthgen.paint.camera import encode, photograph
from synthgen.paint.coat import mean_colour
from synthgen.paint.effects import Effects
from synthgen.paint.light import illuminate
from synthgen.paint.obstacles import obstruct
from synthgen.paint.painter import Finish
from synthgen.render import legibility
from synthgen.render.crops.framing import MOST_CLIPPED
from synthgen.render.crops.planning import CropPlan
from synthgen.render.labels import label
from synthgen.render.lettering import Inked, ink, inscribe, visible
from synthgen.sample import Sample, decode
from synthgen.typeset.raster import rasterise

_CLEAN = Finish()
_MOST_CUT_OFF = 0.09  # of a character's ink


@dataclass(slots=True, init=False)
class Picture:
    """Filled in from the top down, by the stages here."""

    plan: CropPlan
    inked: Inked
    chars: Points
    bare: Image
    painted: Image
    difference: Mask
    exposed: Image
    hidden: Mask | None
    encoded: bytes
    finished: Mask
    """As it is stored, in grey."""
    exhibit: legibility.Exhibit

    def __init__(self, plan: CropPlan) -> None:
        self.plan = plan


def draw_ink(picture: Picture) -> None:
    sign, (matrix, size, em, _) = picture.plan.sign, picture.plan.framing
    picture.inked = ink(sign, matrix, size, em)
    picture.chars = picture.inked.letters.quads
    for text in sign.texts[1:]:
        picture.chars = np.concatenate((picture.chars, text.char_quads(matrix)))


def require_little_cut_off(picture: Picture) -> None:
    text, (matrix, (width, height), _, clipped) = picture.plan.sign.texts[0], picture.plan.framing
    if not clipped:
        return
    stretch = text.warp.then(matrix).stretch(text.block.box)
    rim = math.ceil(MOST_CLIPPED * max(stretch))
    warp, size = text.warp.then(shift(rim, rim).dot(matrix)), (width + 2 * rim, height + 2 * rim)
    face = rasterise(text.block, warp, size, stretch, labelled=False).face
    cut = np.full_like(face, 255)
    cut[rim:-rim, rim:-rim] = 0
    if max(legibility.hidden_shares(face, cut, picture.chars + rim)) > _MOST_CUT_OFF:
        raise Rejected("the frame cut off too much")


def lay_ground(picture: Picture) -> None:
    plan = picture.plan
    picture.bare = plan.ground.paint(plan.framing.size)
    for trim in plan.trims:
        picture.bare = trim.paint(picture.bare)


def paint(picture: Picture) -> None:
    plan = picture.plan
    image = inscribe(picture.bare, picture.inked.letters, plan.material, plan.sun, _CLEAN)
    picture.difference = legibility.difference(image, picture.bare)
    if plan.blend:
        piece, share = plan.blend
        image = cv2.addWeighted(image, 1 - share, piece.paint(plan.framing.size), share, 0)
    picture.painted = image


def light(effects: Effects, picture: Picture) -> None:
    image, hidden, exposure, own = picture.painted, None, picture.plan.exposure, picture.inked.own
    if exposure.obstacle:
        # In the ink's colour it could pass for a stroke; in the ground's it only hides.
        colour = mean_colour(image, cv2.bitwise_not(own.whole))
        image, hidden = obstruct(image, exposure.obstacle, colour)
        if max(legibility.hidden_shares(own.face, hidden, picture.chars)) > legibility.MOST_HIDDEN:
            raise Rejected(legibility.HIDDEN)
    picture.exposed = effects.apply(illuminate(image, exposure.lighting), exposure.effects)
    picture.hidden = hidden


def shoot(picture: Picture) -> None:
    picture.exposed = photograph(picture.exposed, picture.plan.exposure.shot)


def store(picture: Picture) -> None:
    picture.encoded = encode(picture.exposed, picture.plan.exposure.shot)


def reopen(picture: Picture) -> None:
    picture.finished = decode(picture.encoded, cv2.IMREAD_GRAYSCALE)


def exhibit(picture: Picture) -> None:
    layers = picture.finished, picture.difference, picture.inked.own.face
    picture.exhibit = legibility.exhibit(*layers, picture.chars, picture.plan.framing.em)


def deliver(picture: Picture, masks: bool) -> Sample:
    plan = picture.plan
    (matrix, size, _, clipped), ground = plan.framing, plan.ground
    lines, words = label(plan.sign.texts, matrix, plan.text.lang, 0, size if clipped else None)
    return Sample(
        picture.encoded,
        "\n".join([line.text for line in lines]),
        *size,
        lines,
        words,
        ground.piece.background(size) if ground.piece and ground.is_photo else None,
        visible(picture.inked.own.whole, picture.hidden) if masks else None,
    )
