"""The sections for one kind of sample."""

from typing import Annotated, Literal

from pydantic import Field

from synthgen.recipe.types import Chance, IntSpan, Settings, Span, within

MAX_SIDE = 4096


class WordSettings(Settings):
    """Crops: `synthgen words`."""

    unit: Literal["word", "line", "paragraph"] = "word"
    """How much text a crop holds."""
    lines: Annotated[IntSpan, within(1, 20)] = (1, 1)
    """How many lines that text is broken into, where it can be."""
    single: Chance = 0
    """Chance that a crop holds only one of its Chinese, Japanese or Korean characters."""
    size: Annotated[Span, within(8, 256)] = (18, 39)
    """Pixels to the em."""
    height: Annotated[int, Field(ge=0, le=MAX_SIDE)] = 0
    """Scale every crop to this many pixels high; 0 leaves it to `size`."""
    width: Annotated[int, Field(ge=0, le=MAX_SIDE)] = 0
    """Stretch every crop to this many pixels wide; 0 keeps its shape."""
    curved: Chance = 0.08
    """Chance of curved text, on one of `type.paths` or a cylinder."""
    cylinder: Chance = 0.2
    """The share of it that wraps round a cylinder, as on a bottle."""
    badge: Chance = 0
    """Chance that the text runs round a badge or a seal, with rings, an emblem and smaller text."""
    whole: Chance = 0
    """Chance that the crop shows all of that badge, with the smaller text as a second line."""
    vertical: Chance = 0
    """Chance that Chinese, Japanese or Korean text runs downwards."""
    vertical_latin: Chance = 0
    """The same for Latin, Greek and Cyrillic text."""
    perspective: Chance = 0.5
    """Chance of being seen from the side, above or below."""
    yaw: Annotated[float, Field(ge=0, le=75)] = 58
    """Most degrees from the side."""
    pitch: Annotated[float, Field(ge=0, le=75)] = 36
    """Most degrees from above or below."""
    rotated: Chance = 0.4
    """Chance of being turned."""
    rotation: Annotated[Span, within(-180, 180)] = (-14, 14)
    """Degrees clockwise, mostly near the middle of the range. Long text strays less."""
    steep: Chance = 0
    """Chance of being turned much further, however long the text is."""
    steep_by: Annotated[Span, within(0, 180)] = (15, 60)
    """Degrees either way, mostly few."""
    margin: Annotated[Span, within(0, 3)] = (0.01, 0.4)
    """Ems of ground on each side, mostly few."""
    side_margin: Annotated[Span, within(0, 10)] = (0, 0)
    """More of it before and after the text, mostly little."""
    clipped: Chance = 0
    """Chance that the frame cuts a little off level text, as a detector's box may."""
    tight: Chance = 0.2
    """Chance that level text has the least margin all round, as a straightened detection has."""
    neighbours: Chance = 0.3
    """Chance that fragments of other words reach into the margins."""
    small_print: Chance = 0
    """Chance of a few much smaller letters nearby, such as a unit, which the label leaves out."""
    rule: Chance = 0.4
    """Chance that the edge of a board or a frame reaches into the margins."""
    occluded: Chance = 0.03
    """Chance that a wire or a twig crosses the crop."""
    blended: Chance = 0
    """Chance that a piece of a photo shows through the whole crop."""
    photo: Chance = 0.08
    """Chance that the ground is a piece of a bundled photo, and not a colour."""
    own_photo: Chance = 1
    """The same when you give `backgrounds`."""
    busy: Chance = 0
    """Chance that a piece of a photo is any piece, and not a calm one."""
    split: Chance = 0
    """Chance that the ground changes colour in mid-word."""
    textured: Chance = 0.4
    """Chance that a coloured ground takes the texture of a photo."""


class SceneSettings(Settings):
    """Whole photos: `synthgen scenes`."""

    size: tuple[
        Annotated[int, Field(ge=64, le=MAX_SIDE)], Annotated[int, Field(ge=64, le=MAX_SIDE)]
    ] = (600, 450)
    """Width and height in pixels."""
    zoom: Annotated[Span, within(1, 8)] = (1.1, 2)
    """How far the view closes in on the photo."""
    close_up: Chance = 0.15
    """Chance of a view from much nearer, with large, sharp text."""
    roll: Annotated[float, Field(ge=0, le=45)] = 8
    """Most degrees that the view is turned."""
    recolour: Annotated[float, Field(ge=0, le=1)] = 0.3
    """How much the photo's colours vary."""
    texts: Annotated[IntSpan, within(1, 200)] = (6, 11)
    """Pieces of text to place, room permitting."""
    text_size: Annotated[Span, within(0.005, 1)] = (0.035, 0.12)
    """The em at the view's median distance, as a share of the picture's shorter side."""
    smallest: Annotated[float, Field(ge=6, le=256)] = 13
    """Fewest pixels to the em. Dense scripts and soft photos need more."""
    line: Chance = 0.4
    """Chance that a piece of text is a few words, and not one."""
    paragraph: Chance = 0.5
    """Chance that it is a paragraph, or as many lines of one as fit."""
    listed: Chance = 0.6
    """Chance that more words and lines follow it in the same style, room permitting."""
    board: Chance = 0.3
    """Chance that text is on a signboard, plate or poster, and not on the bare surface."""
    busy: Annotated[float, Field(ge=0.1, le=10)] = 2
    """How busy a surface may be under bare text, against the usual limit."""
    anywhere: bool = False
    """Write on sky, plants, water and people too."""
    poisson: Chance = 0
    """Chance that text is blended by its gradients, and not painted. It is much slower."""
    weathered: Chance = 0.3
    """Chance that `light` and the camera's faults apply, on top of those that the photo has."""
    ornaments: Chance = 0.16
    """Chance, for each piece of text, of a pattern or pictograms that only look like text."""
    pictures: Chance = 0.15
    """The same for a picture on the wall, cut from a part of the photo that has no text."""
    occluded: Chance = 0.1
    """Chance of a pole or a branch in front. Words that it hides are ignored."""
    night: Chance = 0.05
    """Chance of darkness, with lit signs."""
    curved: Chance = 0.06
    """Chance of curved text: a single line on one of `type.paths`, or any text on a cylinder."""
    cylinder: Chance = 0.4
    """The share of curved boards that are a pillar or a can, standing before the surface."""
    badge: Chance = 0
    """Chance that a short line runs round a badge or a seal."""
    vertical: Chance = 0.2
    """Chance that Chinese, Japanese or Korean text runs downwards."""
    vertical_latin: Chance = 0.01
    """The same for Latin, Greek and Cyrillic text."""
    rotated: Chance = 0.1
    """Chance that text on a wall is not level."""
    rotation: Annotated[float, Field(ge=0, le=180)] = 30
    """Most degrees that it is turned then."""
