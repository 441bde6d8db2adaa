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


@dataclass(slots=True)
class Painted:
    plan: CropPlan
    inked: Inked
    chars: Points
    image: Image
    difference: Mask


@dataclass(slots=True)
class Exposed:
    painted: Painted
    image: Image
    hidden: Mask | None
    encoded: bytes = b""


def draw_ink(plan: CropPlan) -> tuple[CropPlan, Inked]:
    matrix, size, em, clipped = plan.framing
    if clipped:
        _require_little_cut_off(plan)
    return plan, ink(plan.sign, matrix, size, em)


def _require_little_cut_off(plan: CropPlan) -> None:
    (text,), (matrix, (width, height), _, _) = plan.sign.texts, plan.framing
    stretch = text.warp.then(matrix).stretch(text.block.box)
    rim = math.ceil(MOST_CLIPPED * max(stretch))
    wider = shift(rim, rim).dot(matrix)
    size = width + 2 * rim, height + 2 * rim
    face = rasterise(text.block, text.warp.then(wider), size, stretch).face
    cut = np.full_like(face, 255)
    cut[rim:-rim, rim:-rim] = 0
    if max(legibility.hidden_shares(face, cut, text.char_quads(wider))) > _MOST_CUT_OFF:
        raise Rejected("the frame cut off too much")


def lay_ground(work: tuple[CropPlan, Inked]) -> tuple[CropPlan, Inked, Image]:
    plan = work[0]
    canvas = plan.ground.paint(plan.framing.size)
    for trim in plan.trims:
        canvas = trim.paint(canvas)
    return *work, canvas


def paint(work: tuple[CropPlan, Inked, Image]) -> Painted:
    plan, inked, bare = work
    image = inscribe(bare, inked.letters, plan.material, plan.sun, _CLEAN)
    difference = legibility.difference(image, bare)
    if plan.blend:
        piece, share = plan.blend
        image = cv2.addWeighted(image, 1 - share, piece.paint(plan.framing.size), share, 0)
    chars = inked.letters.quads
    for text in plan.sign.texts[1:]:
        chars = np.concatenate((chars, text.char_quads(plan.framing.matrix)))
    return Painted(plan, inked, chars, image, difference)


def light(effects: Effects, painted: Painted) -> Exposed:
    image, hidden, exposure, own = painted.image, None, painted.plan.exposure, painted.inked.own
    if exposure.obstacle:
        # In the ink's colour it could pass for a stroke; in the ground's it only hides.
        colour = mean_colour(image, cv2.bitwise_not(own.whole))
        image, hidden = obstruct(image, exposure.obstacle, colour)
        if max(legibility.hidden_shares(own.face, hidden, painted.chars)) > legibility.MOST_HIDDEN:
            raise Rejected(legibility.HIDDEN)
    image = effects.apply(illuminate(image, exposure.lighting), exposure.effects)
    return Exposed(painted, image, hidden)


def shoot(exposed: Exposed) -> Exposed:
    exposed.image = photograph(exposed.image, exposed.painted.plan.exposure.shot)
    return exposed


def store(exposed: Exposed) -> Exposed:
    exposed.encoded = encode(exposed.image, exposed.painted.plan.exposure.shot)
    return exposed


def exhibit(exposed: Exposed) -> legibility.Exhibit:
    painted, finished = exposed.painted, decode(exposed.encoded, cv2.IMREAD_GRAYSCALE)
    face, em = painted.inked.own.face, painted.plan.framing.em
    return legibility.exhibit(finished, painted.difference, face, painted.chars, em)


def deliver(exposed: Exposed, masks: bool) -> Sample:
    plan = exposed.painted.plan
    (matrix, size, _, clipped), ground = plan.framing, plan.ground
    lines, words = label(
        plan.sign.texts, matrix, plan.brief.text.lang, 0, size if clipped else None
    )
    return Sample(
        exposed.encoded,
        "\n".join([line.text for line in lines]),
        *size,
        lines,
        words,
        ground.piece.background(size) if ground.piece and ground.is_photo else None,
        visible(exposed.painted.inked.own.whole, exposed.hidden) if masks else None,
    )
