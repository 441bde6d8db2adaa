"""Word crops."""

import math
from collections import Counter

import cv2

from synthgen.errors import Rejected
from synthgen.geometry import (
    Image,
    Mask,
    Matrix,
    Points,
    Size,
    bounds,
    project,
    scale_and_shift,
    viewpoint,
)
from synthgen.paint.camera import encode, photograph
from synthgen.paint.coat import coat, mean_colour
from synthgen.paint.letters import Finish
from synthgen.paint.light import illuminate
from synthgen.paint.obstacles import obstruct
from synthgen.render import grounds, surroundings
from synthgen.render.frames import frame
from synthgen.render.job import Job
from synthgen.render.labels import Legibility, label, visible
from synthgen.render.lettering import letter
from synthgen.render.renderer import Renderer
from synthgen.render.steps import Steps
from synthgen.rng import Rng
from synthgen.sample import Sample, decode
from synthgen.text.writer import Text
from synthgen.typeset.layout import Block
from synthgen.warp import Warp

SMALLEST_EM = 7  # pixels, for Latin text
_LEVEL = 0.08  # ems that the two ends of a level line may differ by
_LONGEST_SIDE = 16_000
# Keeping the text for a few attempts stops hard characters from becoming rare.
_ATTEMPTS_PER_TEXT = 8
_SHOTS = 2  # Another light and lens cost less than painting again.


class WordRenderer(Renderer):
    chunk = grounds.CHUNK
    abreast = 64
    attempts = 120

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._grounds = grounds.Grounds(job)

    def attempt(self, index: int, attempt: int, rejections: Counter[str]) -> Steps[Sample]:
        round_number, repeat = divmod(attempt, _ATTEMPTS_PER_TEXT)
        rng = Rng(f"{self.job.seed}/word/{index}/{round_number}")
        text = self.writer.draw(rng, index, self.recipe.words.unit)
        if repeat:
            rng = Rng(f"{rng.random()}/{repeat}")
        try:
            return (yield from self._draw(rng, text, index, attempt))
        except Rejected as rejected:
            raise Rejected(rejected.reason, repr(text.string[:60])) from None

    def _draw(self, rng: Rng, text: Text, index: int, attempt: int) -> Steps[Sample]:
        recipe, settings = self.recipe, self.recipe.words
        yield
        block = yield from self.set_text(rng, text, rng.whole(settings.lines), settings)
        yield
        pose = self._pose(rng, block)
        posed = pose.quads(block.quads)
        framing, size = self._frame(rng, block, posed)
        warp = pose.then(framing)
        stretch = warp.stretch(block.box)
        em = block.seen_size(*stretch)
        if em < SMALLEST_EM * block.style.detail:
            raise Rejected("too small to read at this words.size, words.height or words.width")

        yield
        canvas, background = self._grounds.draw(rng, index, attempt, size)
        yield
        echoes: list[tuple[float, float]] = []
        if recipe.layout.frame and not warp.bend and rng.chance(recipe.layout.frame):
            canvas = frame(canvas, block, warp, rng, recipe.ink)
        elif not warp.bend:
            if rng.chance(settings.neighbours):
                echoes = surroundings.neighbours(block, warp, size, rng)
            if rng.chance(settings.rule) and not echoes and not block.style.vertical:
                beyond = self._grounds.surroundings(rng, index, attempt, size)
                canvas = coat(canvas, surroundings.board_edges(block, warp, size, rng), beyond)
        yield
        canvas, ink = yield from letter(canvas, block, warp, stretch, rng, recipe, Finish(), echoes)
        yield
        lines, words = label(block, warp, project(framing, posed))
        if rng.chance(settings.blended):
            share = rng.within((0.1, 0.45))
            piece = self._grounds.piece(rng, index, attempt, size)
            canvas = cv2.addWeighted(canvas, 1 - share, piece, share, 0)
        for _ in range(_SHOTS):
            yield
            image, hidden = self._stage(rng, canvas, ink.whole, em)
            yield
            image = photograph(image, em / block.style.detail, rng, recipe.camera)
            yield
            encoded = encode(image, rng, recipe.camera)
            yield
            grey = decode(encoded, cv2.IMREAD_GRAYSCALE)
            yield
            fault = Legibility(grey, ink.face, hidden, em).fault(words)
            if not fault:
                mask = visible(ink.whole, hidden) if recipe.masks else None
                return Sample(encoded, block.text, *size, lines, words, background, mask)
        raise Rejected(fault)

    def _stage(self, rng: Rng, image: Image, ink: Mask, em: float) -> tuple[Image, Mask | None]:
        """The painted text in its light, and what of it lies behind an obstacle."""
        hidden = None
        if rng.chance(self.recipe.words.occluded):
            # In the ink's colour it could pass for a stroke; in the ground's it only hides.
            colour = mean_colour(image, cv2.bitwise_not(ink))
            image, hidden = obstruct(image, rng, em * rng.within((0.02, 0.08)), colour)
        return self.effects.apply(illuminate(image, em, rng, self.recipe.light), rng), hidden

    def _pose(self, rng: Rng, block: Block) -> Warp:
        settings = self.recipe.words
        length, thickness = max(block.width, block.height), min(block.width, block.height)
        # A long line at the full angle would leave a crop that is mostly ground.
        restraint = min(1.0, 4.5 * max(thickness, 0.7) / length)
        yaw = pitch = roll = 0.0
        if rng.chance(settings.perspective):
            yaw = settings.yaw * rng.within((-1, 1))
            pitch = settings.pitch * rng.within((-1, 1)) * restraint
            if block.style.vertical:
                yaw, pitch = pitch, yaw / 2
        if rng.chance(settings.rotated):
            lowest, highest = settings.rotation
            roll = (lowest + highest) / 2 + rng.around_zero((highest - lowest) / 2) * restraint
        bend = self.draw_bend(rng, block, settings)
        distance = max(length, 3) * rng.within((2, 6))
        angles = math.radians(yaw), math.radians(pitch), math.radians(roll)
        return Warp(viewpoint(*angles, distance), bend)

    def _frame(self, rng: Rng, block: Block, posed: Points) -> tuple[Matrix, Size]:
        """Scales the posed text, and cuts a crop round all of its quads."""
        settings = self.recipe.words
        left, top, right, bottom = bounds(posed)
        level = abs(posed[0, 0, 1] - posed[0, 1, 1]) < _LEVEL
        looseness = 0 if level and rng.chance(settings.tight) else rng.random()
        least, most = settings.margin
        margins = least, least + (most - least) * looseness
        before, above, after, below = [rng.within(margins) for _ in range(4)]
        left, top = left - before, top - above
        width, height = right + after - left, bottom + below - top

        fixed_width, fixed_height = settings.width, settings.height
        if block.style.vertical:
            fixed_width, fixed_height = fixed_height, fixed_width
        em = min(rng.log_within(settings.size), _LONGEST_SIDE / max(width, height))
        if fixed_height or fixed_width:
            em = fixed_height / height if fixed_height else fixed_width / width
        size = fixed_width or math.ceil(width * em), fixed_height or math.ceil(height * em)
        if max(size) > 2 * _LONGEST_SIDE:
            raise Rejected("too long for this words.height")
        x, y = size[0] / width, size[1] / height
        return scale_and_shift(x, y, -left * x, -top * y), size
