"""The data sets and recipes that each release wrote still open, whole."""

import tomllib
from pathlib import Path

import pytest

import synthgen

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("0.1.0/words", ["gobo", "渥太华", "进口智能窗帘"]),
        ("0.1.0/scenes", ["SOME\n796"]),
        ("0.2.0/words", ["低至9.5折", "的老百姓安全", "PRESENTS", "昙馅艇惺"]),
        ("0.2.0/scenes", ["Tania"]),
    ],
)
def test_data_sets_open(name, labels):
    data = synthgen.open_dataset(RELEASED / name)
    assert [sample.label for sample in data] == labels
    assert all(data[at].to_record().meta == data.record(at).meta for at in range(len(data)))
    assert synthgen.check(RELEASED / name).ok
    assert synthgen.Recipe.model_validate(data.header["recipe"]).masks == name.endswith("words")


@pytest.mark.parametrize("name", ["0.1.0/recipe", "0.2.0/recipe"])
def test_a_printed_recipe_keeps_every_value(name):
    path = RELEASED / f"{name}.toml"
    loaded = synthgen.load_recipe(path).model_dump(mode="json")
    for section, values in tomllib.loads(path.read_text("utf-8")).items():
        if isinstance(values, dict):
            assert {key: loaded[section][key] for key in values} == values
        else:
            assert loaded[section] == values


@pytest.mark.parametrize("name", ["0.1.0/recipe", "0.2.0/recipe", "0.2.0/fitted"])
def test_a_released_recipe_gets_none_of_the_later_kinds(name):
    recipe = synthgen.load_recipe(RELEASED / f"{name}.toml")
    assert (recipe.ink.materials, recipe.type.paths) == ({"paint": 1}, {"arc": 1})
    words = recipe.words
    assert not any((words.badge, words.steep, words.clipped, words.split, words.small_print))
    assert not any((recipe.type.jitter, recipe.type.superscript, recipe.light.dim))


def test_a_fitted_recipe_draws_its_codes_in_its_faces():
    recipe = synthgen.load_recipe(RELEASED / "0.2.0/fitted.toml")
    stream = synthgen.stream("words", recipe, seed=0)
    for sample in (next(stream) for _ in range(30)):
        assert sample.label[:2].isalpha() and sample.label[2:].isdigit()
        assert sample.words[0].font in recipe.layout.faces
