"""Makes a recipe's choices for one piece of text: its material, glyphs, layout and curve."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from synthgen.errors import SynthgenError
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.paint.materials import MATERIALS, Material, Needs
from synthgen.recipe.kinds import SceneSettings, WordSettings
from synthgen.recipe.model import Recipe
from synthgen.rng import Rng
from synthgen.text.chance import Weighted
from synthgen.text.writer import Text
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import ALPHABETS, scripts_of, split_clusters
from synthgen.typeset.glyphs import GLYPHS, FigureRow, GlyphSource
from synthgen.typeset.layout import Block, Placing, lay_out, shaped_rows
from synthgen.typeset.moves import arrange
from synthgen.typeset.paths import PATHS
from synthgen.typeset.paths.cylinder import plan_cylinder
from synthgen.typeset.shaping import Row
from synthgen.typeset.style import Style, detail_of, draw_style
from synthgen.warp import Bend

Glyphs = FontChoice | GlyphSource
_FONT = "font"
# These turn to mush at less blur than solid letters do, and when set tight.
_FINE_STYLES = {
    "inline": 1.4,
    "decorative": 1.3,
    "blackletter": 1.3,
    "script": 1.3,
    "pixel": 1.15,
    "handwriting": 1.1,
    "stencil": 1.1,
    "segment": 1.1,
}


def catalogue_of(recipe: Recipe) -> Catalogue:
    return Catalogue(recipe.fonts, recipe.type.styles, recipe.trusted_fonts)


class Typesetter:
    def __init__(self, recipe: Recipe, catalogue: Catalogue) -> None:
        self._type, self._layout, self._catalogue = recipe.type, recipe.layout, catalogue
        self.materials: Weighted[type[Material]] = Weighted(
            MATERIALS.weighed("ink.materials", recipe.ink.materials)
        )
        self._paths = Weighted(PATHS.weighed("type.paths", recipe.type.paths))
        glyphs = recipe.type.glyphs
        GLYPHS.weighed("type.glyphs", {name: 1 for name in glyphs if name != _FONT})
        if not glyphs and (recipe.fonts or recipe.layout.faces):
            glyphs = {_FONT: 1}
        self._glyphs = Weighted(glyphs.items())
        by_name = {face.name: face for face in catalogue.faces}
        if missing := [name for name in recipe.layout.faces if name not in by_name]:
            raise SynthgenError(
                f"layout.faces: no font in use is called {missing[0]:.60}; "
                "with your own fonts, --set layout.faces=[]"
            )
        self._faces = [by_name[name] for name in recipe.layout.faces]

    def glyphs(
        self, rng: Rng, text: Text, needs: Needs, settings: WordSettings | SceneSettings
    ) -> Glyphs:
        """A style that suits the material, and what draws `text` in it."""
        scripts = scripts_of(text.string)
        vertical = rng.chance(settings.vertical if "CJK" in scripts else settings.vertical_latin)
        vertical = vertical and scripts <= ALPHABETS | {"CJK"}
        style = draw_style(rng, self._type, vertical, detail_of(scripts))
        _adapt(rng, style, needs)
        if self._glyphs.items or needs.glyphs:
            name = self._glyphs.draw(rng) if self._glyphs.items else rng.pick(needs.glyphs)
            source = GLYPHS.items.get(name)
            if source and not vertical and source.characters >= set(text.string) - {"\n"}:
                return source(rng, style)
        return self._fonts(rng, text, style, needs)

    def set(self, rng: Rng, string: str, glyphs: Glyphs) -> Block:
        rows: Sequence[Row | FigureRow] = (
            shaped_rows(string, glyphs)
            if isinstance(glyphs, FontChoice)
            else [FigureRow(split_clusters(line), glyphs, rng) for line in string.split("\n")]
        )
        layout, placings = self._layout, []
        for number, row in enumerate(rows):
            size = layout.rows[min(number, len(layout.rows) - 1)].size if layout.rows else 1
            arrangement = arrange(rng, row, number, glyphs.style, layout, self._type)
            placings.append(Placing(row, arrangement, size))
        return lay_out(placings, glyphs)

    def alike(self, rng: Rng, text: Text, block: Block) -> Block:
        """Other text in the style of `block`, and in its glyphs if they draw it."""
        glyphs = block.fonts
        if isinstance(glyphs, GlyphSource):
            able = glyphs.characters >= set(text.string)
        else:
            able = bool(glyphs.only and self._catalogue.can_draw(glyphs.only.face, text.string))
        if not able:
            style = replace(block.style, weight=700, embolden=0.03)  # It may be very small.
            glyphs = FontChoice(self._catalogue, rng, text.string, text.lang, style)
        if isinstance(glyphs, GlyphSource):
            return self.set(rng, text.string, glyphs)
        return lay_out([Placing(row) for row in shaped_rows(text.string, glyphs)], glyphs)

    def can_draw(self, string: str) -> bool:
        return self._catalogue.alphabet.issuperset(string)

    def bend(self, rng: Rng, block: Block, settings: WordSettings | SceneSettings) -> Bend | None:
        if not rng.chance(settings.curved) or block.style.vertical:
            return None
        if rng.chance(settings.cylinder):
            return plan_cylinder(rng, block.width)
        if len(block.lines) > 1:
            return None
        return self._paths.draw(rng)(rng, block.width, block.height, self._type)

    def _fonts(self, rng: Rng, text: Text, style: Style, needs: Needs) -> FontChoice:
        catalogue, line = self._catalogue, text.string.replace("\n", " ")
        face: Face | None = None
        if self._faces:
            able = [face for face in self._faces if catalogue.can_draw(face, line)]
            face = rng.pick(able or self._faces)
        elif abs(needs.weight) >= 0.5 or needs.detail > 1:
            picks = filter(None, [catalogue.pick(rng, line, text.lang) for _ in range(3)])
            face = max(picks, key=partial(_suitability, needs), default=None)
        fonts = FontChoice(catalogue, rng, text.string, text.lang, style, face)
        if self._faces and not able:
            fonts.allow_others()
        if fonts.only and (fineness := _FINE_STYLES.get(fonts.only.face.style)):
            style.detail *= fineness
            style.tracking = max(style.tracking, 0)
        return fonts


def _suitability(needs: Needs, face: Face) -> tuple[bool, float]:
    """An intricate material is lost on an intricate face."""
    clashes = needs.detail > 1 and face.style in _FINE_STYLES
    return not clashes, face.weight * needs.weight * (abs(needs.weight) >= 0.5)


def _adapt(rng: Rng, style: Style, needs: Needs) -> None:
    if needs.rim is not None:
        style.outline = rng.within(needs.rim)
    if needs.weight > 0:
        style.weight += needs.weight * (900 - style.weight)
        style.embolden = max(style.embolden, 0.04 * needs.weight / style.detail**2)
    elif needs.weight < 0:
        style.weight += needs.weight * (style.weight - 300)
        style.embolden = 0
    # Outlines that run together leave one blob.
    style.tracking = max(style.tracking, needs.tracking, style.outline / 2 or -1)
    style.drift = needs.drift and rng.low_within((0, needs.drift))
    style.detail *= needs.detail
