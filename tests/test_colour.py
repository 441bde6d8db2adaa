"""Colours from the bundled statistics and from a recipe's palette."""

import tomllib

import numpy as np
import pytest

from synthgen.errors import SynthgenError
from synthgen.paint.colour import ground_colour, ink_colour, luma, outline_colour
from synthgen.recipe.ink import InkSettings
from synthgen.recipe.load import load_recipe
from synthgen.recipe.printing import to_toml
from synthgen.rng import Rng

PALETTE = [
    {"ground": "#1040c0", "ink": "white", "outline": "red", "weight": 3},
    {"ground": "gold", "ink": "black"},
]


@pytest.mark.parametrize("palette", [[], PALETTE, [{"ground": "grey", "ink": "grey"}]])
@pytest.mark.parametrize("contrast", [(20, 255), (55, 90), (120, 240)])
def test_ink_and_outline_keep_their_contrast_on_any_ground(palette, contrast):
    rng, settings = Rng("contrast"), InkSettings(fitted=1, palette=palette, contrast=contrast)
    for _ in range(300):
        ground = tuple(rng.pick((0, 255, rng.within((0, 255)))) for _ in range(3))
        ink = ink_colour(rng, settings, ground)
        outline = outline_colour(rng, settings, ground, ink)
        assert all(-1e-6 <= level <= 255 + 1e-6 for level in ink + outline)
        for other in (ground, outline):
            assert contrast[0] - 1e-6 <= abs(luma(ink) - luma(other)) <= contrast[1] + 1e-6


def test_a_palette_is_followed_in_its_pairs_and_weights():
    rng, settings = Rng("pairs"), InkSettings(palette=PALETTE)
    grounds = [ground_colour(rng, settings) for _ in range(600)]
    inks = np.array([ink_colour(rng, settings, ground) for ground in grounds])
    blue = np.array([ground[2] > 128 for ground in grounds])
    assert blue.mean() == pytest.approx(0.75, abs=0.05)
    assert inks[blue].min() > 225 and inks[~blue].max() < 30
    assert np.array(grounds)[blue, 1].std() == pytest.approx(8, abs=1)
    assert outline_colour(rng, settings, grounds[0], (255, 255, 255)) == pytest.approx(
        (255, 0, 0), abs=25
    )


def test_real_text_on_red_is_white_or_yellow_and_hardly_ever_blue():
    rng, settings = Rng("red"), InkSettings(fitted=1)
    red, green, blue = np.array([ink_colour(rng, settings, (200, 20, 25)) for _ in range(500)]).T
    assert ((red > 180) & (green > 150)).mean() > 0.7
    assert (blue > red + 60).mean() < 0.03


def test_a_palette_survives_printing():
    recipe = load_recipe("default", {"ink.palette": PALETTE, "ink.fitted": 0.7})
    assert type(recipe).model_validate(tomllib.loads(to_toml(recipe))) == recipe


@pytest.mark.parametrize("name", ["bleu", "#12", "rgb(300,0,0)"])
def test_an_unknown_colour_is_named(name):
    with pytest.raises(SynthgenError, match=r"ink\.palette\.ground: should be a colour"):
        load_recipe("default", {"ink.palette": [{"ground": name, "ink": "white"}]})
