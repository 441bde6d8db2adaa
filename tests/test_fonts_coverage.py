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


def test_a_ligature_that_loses_a_letter():
    words = ["عبد الله", "اللّه", "والله", "لله", "عبد"]
    assert refused(make.bundled_font("Lalezar-Regular"), words) == set(words[:3])
    for sound in ("Almarai-Regular", "Vazirmatn-ExtraBold", "Amiri-Bold"):
        assert not refused(make.bundled_font(sound), words)


def test_lam_alef_must_survive_a_vowel():
    words = ["لَا", "سلّام", "لِإ", "لا", "لَب"]
    assert refused(make.bundled_font("Tajawal-Medium"), words) == set(words[:3])
    assert not refused(make.bundled_font("NotoNaskhArabic-Regular"), words)


@pytest.mark.parametrize("joins", [True, False])
def test_arabic_rules_that_do_too_little(path, joins):
    draft = make.standing_in("لابس", "arab")
    if joins:
        draft.rules += "feature init { sub u0628 by u0033; } init;"
        draft.rules += "feature fina { sub u0628 by u0034; } fina;"
    assert refused(draft.save(path), ["لا", "باب"]) == ({"لا"} if joins else {"لا", "باب"})


@pytest.mark.parametrize(("script_tag", "lost"), [("mym2", set()), ("mymr", {"ကေ", "ခ"})])
def test_a_vowel_on_the_wrong_side_of_its_consonant(path, script_tag, lost):
    # HarfBuzz leaves a font with the older tag to reorder its own glyphs.
    font = make.standing_in("ကခေ", script_tag).save(path)
    assert refused(font, ["ကေ", "ခ", "12"]) == lost
    assert ("Myanmar vowels on the wrong side: 3" in Catalogue([font]).faces[0].notes) == bool(lost)


@pytest.mark.parametrize(("text", "script_tag"), [("කා", "sinh"), ("கா", "tml2"), ("កា", "khmr")])
def test_a_vowel_that_is_printed_over_the_next_letter(path, text, script_tag):
    draft = make.standing_in(text, script_tag)
    assert not refused(draft.save(path), text)
    draft.glyphs[text[1]] = draft.glyphs[text[1]][0], 0
    assert refused(draft.save(path), text + digits) == set(text)


@pytest.mark.parametrize(("first", "last"), ["את", "กฮ", "Ая"])
def test_pictures_for_the_letters_of_another_script(path, first, last):
    letters = "".join(map(chr, range(ord(first), ord(last) + 1)))
    assert refused(make.dingbat(path, letters), make.LATIN + letters) == set(letters)


def test_a_script_outlives_false_latin(path):
    georgian = "".join(map(chr, range(0x10D0, 0x10F1)))
    draft = make.Draft("")
    for char, model in zip(
        make.LATIN[1:-4] + georgian, make.LATIN[3:-2] + make.CYRILLIC, strict=False
    ):
        draft.copy(char, char if char in digits else model)
    assert refused(draft.save(path), georgian + digits + "AbZ") == set("AbZ")


def test_digits_are_judged_apart(path):
    cheque = make.dingbat(path, "ABCD", digits + " ")
    assert refused(cheque, "ABCD " + digits) == set("ABCD")
    assert refused(make.greek_for_latin(path, digits), "abc" + digits) == set("abc")
    assert refused(make.dingbat(path, digits)) == set(digits)


def test_a_symbol_encoding_is_judged_by_its_shapes(path):
    assert refused(make.symbol_encoded(path)) == set("éÉñÑ")


def test_a_trusted_font_draws_whatever_has_ink(tmp_path):
    cheque = make.dingbat(tmp_path / "Cheque.ttf", "ABCD", digits)
    make.caps_only(tmp_path / "Caps.ttf")
    judged, trusting = Catalogue([tmp_path]), Catalogue([tmp_path], trusted=[cheque])
    assert not judged.can_draw(judged.faces[1], "A12B")
    assert trusting.can_draw(trusting.faces[1], "A12B")
    assert not trusting.can_draw(trusting.faces[0], "a")
    assert trusting.fingerprint != judged.fingerprint
    alone = Catalogue(trusted=[make.empty_outline(tmp_path / "Gap.ttf", "B")])
    assert len(alone.faces) == 1
    assert "B" not in alone.alphabet


@pytest.mark.parametrize("selector", ["\U000e0101", "\ufe00"])
def test_a_variant_needs_a_font_that_has_it(tmp_path, selector):
    draft = make.Draft("葛城藤", "NotoSansSC-Bold")
    draft.save(tmp_path / "Without.ttf")
    draft.variants = [("葛", selector, "藤")]
    draft.save(tmp_path / "With.ttf")
    found = Catalogue([tmp_path])
    assert selector in found.alphabet
    assert [found.can_draw(face, f"葛{selector}城") for face in found.faces] == [True, False]
    assert found.pick(Rng(0), f"城{selector}", "ja") is None
