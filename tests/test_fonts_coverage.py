"""A face counts as drawing a character only if the picture would show that character."""

from string import ascii_lowercase, ascii_uppercase, digits

import pytest

from synthgen.fontbook.catalogue import Catalogue
from synthgen.rng import Rng
from tests import font_makers as make

BOX = (
    [(0.1, 0), (0.1, 0.7), (0.7, 0.7), (0.7, 0)],
    [(0.2, 0.1), (0.6, 0.1), (0.6, 0.6), (0.2, 0.6)],
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Trap.ttf"


def refused(font, text=make.LATIN):
    found = Catalogue([font])
    return {char for char in text if not found.can_draw(found.faces[0], char)}


def test_a_sound_font_loses_nothing(path):
    assert not refused(make.plain(path, make.LATIN + make.CYRILLIC), make.LATIN + make.CYRILLIC)


def test_empty_outlines(path):
    assert refused(make.empty_outline(path, "Bé")) == set("Bé")


def test_a_space_with_ink(path):
    draft = make.Draft()
    draft.copy(" ", "-")
    assert refused(draft.save(path)) == {" "}


def test_a_copy_of_notdef(path):
    draft = make.Draft()
    draft.copy("$", "#")
    draft.glyphs[None] = draft.glyphs.pop("#")
    assert refused(draft.save(path)) == set("$#")


def test_a_box_stands_in_for_all_but_square_characters(path):
    draft = make.Draft()
    for char in "Q专口":
        draft.polygons(char, *BOX)
    assert refused(draft.save(path), make.LATIN + "专口") == set("Q专")


def test_one_picture_for_many_characters(path):
    draft = make.Draft()
    for char in "àèìòù":
        draft.copy(char, "¶")
    assert refused(draft.save(path), make.LATIN + "àèìòù") == set("àèìòù")


def test_a_missing_accent(path):
    draft = make.Draft()
    draft.copy("é", "e")
    assert refused(draft.save(path)) == {"é"}


@pytest.mark.parametrize("scale", [(1, 1), (0.9, 0.97), (0.85, 0.75)])
def test_capitals_and_small_capitals_are_not_lower_case(path, scale):
    text = make.LATIN + make.CYRILLIC
    assert refused(make.caps_only(path, scale), text) == set(filter(str.islower, text))
    found = Catalogue([path])
    assert found.faces[0].notes == ("caps only",)
    assert found.languages(found.faces[0]) == ["en"]


@pytest.mark.parametrize(
    "name", ["BebasNeueBold", "Bungee-Regular", "Cinzel-Regular", "PermanentMarker-Regular"]
)
def test_real_caps_only_faces(name):
    assert refused(make.bundled_font(name), "CafeCAFE") == set("afe")


def test_cyrillic_is_judged_apart(path):
    small = make.CYRILLIC[32:]
    font = make.caps_only(path, (0.85, 0.75), small)
    assert refused(font, make.LATIN + make.CYRILLIC) == set(small)


@pytest.mark.parametrize(("letters", "scale"), [("é", (1, 1)), ("ks", (1, 1)), ("rg", (0.8, 0.75))])
def test_single_letters_drawn_as_capitals(path, letters, scale):
    assert refused(make.caps_only(path, scale, letters)) == set(letters)


def test_capitals_drawn_as_small_letters(path):
    assert refused(make.lower_only(path)) == set(ascii_uppercase + "ÉÑ")
    assert refused(make.lower_only(path, "AE")) == set("AEÉ")


def test_unicase(path):
    draft = make.Draft()
    for char in ascii_lowercase:
        for case in (char, char.upper()):
            draft.copy(case, *((char, (1.3, 1.34)) if char in "aemn" else (char.upper(),)))
    assert refused(draft.save(path)) == set(ascii_lowercase + "éñAEMNÉÑ")


def test_devanagari_digits_drawn_as_western():
    text = "०१२३४५६७८९"
    assert refused(make.bundled_font("Hind-Bold"), text + digits) == set(text)
    assert not refused(make.bundled_font("Mukta-Medium"), text + digits)


def test_letters_that_cannot_join(path):
    font = make.plain(path, "مرحبا" + digits, source="Vazirmatn-Regular")
    assert refused(font, "مرحبا" + digits) == set("مرحبا")


@pytest.mark.parametrize(
    ("maker", "reason"),
    [
        (make.dingbat, "symbol font"),
        (make.greek_for_latin, "symbol font"),
        (make.colour_only, "colour font"),
        (make.bitmap_only, "bitmap font"),
    ],
)
def test_fonts_that_are_left_out(path, maker, reason):
    found = Catalogue([maker(path), make.bundled_font("Anton-Regular")])
    assert [face.name for face in found.faces] == ["Anton-Regular"]
    ((left_out, why),) = found.left_out
    assert left_out == path
    assert why.startswith(reason)


@pytest.mark.parametrize("name", ["Pacifico-Regular", "SynthRowan-Bold", "SynthCypress-Regular"])
def test_capitals_in_the_shapes_of_small_letters_only_start_words(path, name):
    for font in (make.bundled_font(name), make.plain(path, source=name)):
        found = Catalogue([font])
        assert refused(font, ["Oman", "McKay 12", "OMAN", "A", "M25", "iPAD"]) == {
            "OMAN",
            "A",
            "M25",
            "iPAD",
        }
        assert found.pick(Rng(0), "OMAN", "en") is None


def test_swash_capitals_only_start_words(path):
    assert refused(make.plain(path, source="GreatVibes-Regular"), ["Gift", "GIFT"]) == {"GIFT"}


def test_seven_segment_letters_have_the_case_that_they_show(path):
    font = make.plain(path, ascii_uppercase + ascii_lowercase + digits + "-", "SynthMillet-Regular")
    assert not refused(font, ["E-01", "Err", "F4", "bAd", "no"])
    untrue = {"e-01", "f4", "B", "D", "N", "R", "a", "K", "k", "M", "m", "W", "w", "X", "x"}
    assert refused(font, untrue) == untrue
