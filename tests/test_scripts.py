"""Typesetting in every script, against Pillow's Raqm and FreeType and against python-bidi."""

import unicodedata
from itertools import pairwise

import cv2
import numpy as np
import pytest
from bidi import get_display
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import TTFont
from hypothesis import given, strategies
from PIL import Image, ImageDraw, ImageFont, features

from synthgen.fontbook.catalogue import Catalogue
from synthgen.geometry import scale_and_shift
from synthgen.rng import Rng
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import split_clusters, visual_runs, wrap
from synthgen.typeset.layout import typeset
from synthgen.typeset.paths.arc import Arc
from synthgen.typeset.raster import draw_flat, rasterise
from synthgen.typeset.style import Style
from synthgen.warp import Warp
from tests.font_makers import Draft, standing_in
from tests.pixels import BARE, assert_boxes_fit, corpus, draw, grey, solid


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue()


def face_named(catalogue, name):
    return next(face for face in catalogue.faces if face.name == name)


def set_in(catalogue, name, text, lang, **style):
    face = face_named(catalogue, name)
    return typeset(text, FontChoice(catalogue, Rng(0), text, lang, Style(**style), face))


def flat(block, scale):
    return draw_flat(block, scale, scale)[0]


def glyphs(block):
    return [glyph for row, _ in block.rows for _, glyph, *_ in row]


def char_boxes(block):
    """Text and quad of each character of a one-line block, in logical order."""
    found, at = [], 1
    for word in block.lines[0].words:
        found += zip(word.chars, block.quads[at + 1 :], strict=False)
        at += 1 + len(word.chars)
    return found


def pieces(mask):
    return cv2.connectedComponents((mask > 60).astype(np.uint8))[0] - 1


def tight(mask):
    x, y, width, height = cv2.boundingRect((mask > 100).astype(np.uint8))
    return mask[y : y + height, x : x + width].astype(np.float32)


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow's Raqm needs the system's FriBiDi")
@pytest.mark.parametrize(
    ("text", "lang", "name"),
    [
        ("مرحبا", "ar", "NotoNaskhArabic-Regular"),
        ("لا", "ar", "NotoNaskhArabic-Regular"),
        ("سعر 25", "ar", "Vazirmatn-Regular"),
        ("مَدْرَسَة", "ar", "NotoNaskhArabic-Regular"),
        ("می\u200cخواهم (abc) 12", "fa", "Vazirmatn-Regular"),
        ("שלום (עולם) 42", "he", "Arimo-Regular"),
        ("নির্লজ্জ", "bn", "NotoSerifBengali-Regular"),
        ("हँसोहीं", "hi", "Hind-Regular"),
        ("क्षत्रिय कृष्ण", "hi", "Mukta-Medium"),
        ("น้ำที่นี่", "th", "Sarabun-Regular"),
        ("Việt AVATAR", "vi", "Roboto-Regular"),
        ("东京站，出口", "zh", "NotoSansCJKsc-Regular"),
    ],
)
def test_a_line_looks_as_another_renderer_draws_it(catalogue, tmp_path, text, lang, name):
    block = set_in(catalogue, name, text, lang)
    with TTFont(face_named(catalogue, name).path) as file:
        file.flavor = None
        file.save(tmp_path / "font.ttf")
        ours = tight(flat(block, 160 / (block.fonts.only.unit * file["head"].unitsPerEm)))
    page = Image.new("L", (2400, 500))
    font = ImageFont.truetype(tmp_path / "font.ttf", 160, layout_engine=ImageFont.Layout.RAQM)
    if block.fonts.only.face.axes:
        font.set_variation_by_axes([400])
    ImageDraw.Draw(page).text((100, 100), text, 255, font, language=lang)
    theirs = tight(np.array(page))
    assert ours.shape == pytest.approx(theirs.shape, rel=0.03, abs=2)
    # Every stroke of each lies on a stroke of the other, give or take a narrow space.
    ours, brush = cv2.resize(ours, theirs.shape[::-1]), np.ones((7, 23), np.uint8)
    for first, second in ((ours, theirs), (theirs, ours)):
        assert ((first > 128) & (cv2.dilate(second, brush) < 64)).sum() < 0.002 * (
            first > 128
        ).sum()


@given(strategies.text("אבגابج abc12٣٤.,-+%$()", min_size=1, max_size=14), strategies.booleans())
def test_runs_are_ordered_as_the_reference_bidi_orders_them(text, rtl):
    visual = ""
    for start, end, _, backwards in visual_runs(split_clusters(text), rtl):
        part = text[start:end]
        visual += part[::-1].translate(str.maketrans("()", ")(")) if backwards else part
    assert visual == get_display(text, base_dir="R" if rtl else "L")


def test_arabic_joins_and_starts_at_the_right(catalogue):
    block = set_in(catalogue, "NotoNaskhArabic-Regular", "مرحبا", "ar", tracking=0.3)
    middles = [quad[:, 0].mean() for _, quad in char_boxes(block)]
    assert middles == sorted(middles, reverse=True)
    assert block.lines[0].direction == "rtl"
    assert pieces(flat(block, 80)) == 3  # مر, حبا and the dot


def test_a_ligature_keeps_a_box_for_each_letter(catalogue):
    block = set_in(catalogue, "Almarai-Regular", "لا", "ar")
    (lam, right), (alef, left) = char_boxes(block)
    assert len(glyphs(block)) == 1
    assert (lam, alef, block.text) == ("ل", "ا", "لا")
    assert left[:, 0].mean() < right[:, 0].mean()


def test_digits_in_arabic_run_left_to_right(tmp_path):
    for sample in draw(20, corpus(tmp_path, "سعر 25")):
        price, number = sample.words
        two, five = (char.quad[:, 0].mean() for char in number.chars)
        assert sample.label == "سعر 25"
        assert two < five < price.quad[:, 0].mean()


def test_vowel_marks_are_drawn(catalogue):
    marked, bare = (set_in(catalogue, "Almarai-Regular", t, "ar") for t in ("مَدْرَسَة", "مدرسة"))
    assert pieces(flat(marked, 120)) == pieces(flat(bare, 120)) + 4
    assert marked.lines[0].words[0].chars == ["مَ", "دْ", "رَ", "سَ", "ة"]


def test_a_word_that_bidi_splits_gets_a_box_for_each_part(catalogue):
    block = set_in(catalogue, "Arimo-Regular", "שלום hello world!", "he")
    assert [word.text for word in block.lines[0].words] == ["שלום", "hello", "world", "!"]


@pytest.mark.parametrize(
    ("text", "lang", "name"),
    [
        ("নির্লজ্জ", "bn", "NotoSerifBengali-Regular"),
        ("कमल", "hi", "Hind-Regular"),
        ("مستشفى", "ar", "Almarai-Regular"),
        ("minimum", "en", "Pacifico-Regular"),
    ],
)
@pytest.mark.parametrize("radius", [0, 3, -3])
def test_tracking_and_curves_break_no_join(catalogue, text, lang, name, radius):
    plain, spaced = (set_in(catalogue, name, text, lang, tracking=by) for by in (0, 0.4))
    assert glyphs(spaced) == glyphs(plain)
    warp = Warp(scale_and_shift(120, 120, 450, 250), Arc(radius) if radius else None)
    bent = rasterise(spaced, warp, (900, 500), (120, 120)).face
    assert pieces(bent) == pieces(flat(plain, 120))


def test_tracking_spreads_letters_that_do_not_join(catalogue):
    plain, spaced = (
        set_in(catalogue, "Roboto-Regular", "Hello", "en", tracking=t) for t in (0, 0.4)
    )
    assert spaced.width - plain.width == pytest.approx(1.6)


def test_a_mark_sits_on_its_letter_and_an_outline_is_not_cut(tmp_path):
    settings = BARE | {"type.outline": 1, "type.outline_by": 0.1, "words.size": 60, "masks": True}
    settings |= {
        "words.margin": 0.03,
        "words.perspective": 0,
        "words.rotated": 0,
        "words.curved": 0,
    }
    for sample in draw(15, settings | corpus(tmp_path, "kha\u030bng") | solid(tmp_path, 255)):
        k, h, a, n, _ = sample.words[0].chars
        assert a.text == "a\u030b"
        assert a.quad[:, 1].min() < n.quad[:, 1].min() - 5
        assert k.quad[:, 0].mean() < h.quad[:, 0].mean() < a.quad[:, 0].mean() < n.quad[:, 0].mean()
        assert max(sample.mask[[0, -1]].max(), sample.mask[:, [0, -1]].max()) < 64
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 20)


@pytest.mark.parametrize("name", ["NotoSansCJKjp-Bold", "NotoSerifCJKjp-Regular"])
def test_vertical_text_is_upright_with_vertical_punctuation(catalogue, name):
    block = set_in(catalogue, name, "東京駅「北口」", "ja", vertical=True)
    boxes = dict(char_boxes(block))
    heights = [quad[:, 1].mean() for quad in boxes.values()]
    assert (block.text, block.lines[0].direction) == ("東京駅「北口」", "ttb")
    assert heights == sorted(heights)
    width, height = np.ptp(boxes["「"], axis=0)
    assert width > 1.5 * height
    assert boxes["東"][0].tolist() == boxes["東"].min(axis=0).tolist()
    alone, down = (
        tight(flat(set_in(catalogue, name, "駅", "ja", vertical=v), 80)) for v in (False, True)
    )
    assert np.corrcoef(cv2.resize(down, alone.shape[::-1]).flat, alone.flat)[0, 1] > 0.9


def test_bad_vertical_metrics_put_no_glyph_on_its_neighbour(tmp_path):
    draft = Draft("北京站", "NotoSansSC-Bold")
    font = draft.font("Askew")
    builder = FontBuilder(font=font)
    builder.setupVerticalMetrics(
        {name: (1000, 900 * (name == "u4EAC")) for name in font.getGlyphOrder()}
    )
    builder.setupVerticalHeader()
    font.save(tmp_path / "askew.ttf")
    catalogue = Catalogue([tmp_path])
    block = set_in(catalogue, catalogue.faces[0].name, "北京站", "ja", vertical=True)
    spans = [(quad[:, 1].min(), quad[:, 1].max()) for _, quad in char_boxes(block)]
    assert all(upper[1] < lower[0] + 0.05 for upper, lower in pairwise(spans))


@pytest.mark.parametrize("stacked", [True, False])
def test_latin_in_a_column_is_stacked_or_turned(catalogue, stacked):
    block = set_in(catalogue, "NotoSansCJKsc-Regular", "中IT", "zh", vertical=True, stacked=stacked)
    _, (_, letter), (_, following) = char_boxes(block)
    width, height = np.ptp(letter, axis=0)
    along_x, along_y = letter[1] - letter[0]
    assert (height > width) == stacked == (along_x > along_y)
    assert letter[:, 1].max() < following[:, 1].min()


def test_han_forms_follow_the_language(tmp_path, catalogue):
    scripts = {face.name: face.scripts for face in catalogue.faces}
    for lang, script in (("zh", "Hans"), ("ja", "Jpan"), ("zh-Hant", "Hant")):
        for sample in draw(20, corpus(tmp_path, "骨直") | {"text.lang": lang}):
            assert script in scripts[sample.words[0].font]


def test_fonts_fall_back_by_run_at_one_size_and_baseline(tmp_path, catalogue):
    from fontTools import subset

    with TTFont(face_named(catalogue, "NotoSansCJKsc-Regular").path) as han:
        subsetter = subset.Subsetter()
        subsetter.populate(text="专卖店")
        subsetter.subset(han)
        han.save(tmp_path / "han.woff2")
    fonts = [tmp_path / "han.woff2", face_named(catalogue, "Roboto-Regular").path]
    settings = BARE | corpus(tmp_path, "iPhone 专卖店") | solid(tmp_path, 255) | {"fonts": fonts}
    settings |= {"words.perspective": 0, "words.rotated": 0, "words.curved": 0, "type.slant": 0}
    for sample in draw(5, settings):
        latin, chinese = sample.words
        assert latin.font == "Roboto-Regular" != chinese.font
        height = np.ptp(chinese.quad[:, 1])
        assert 0.7 < np.ptp(latin.quad[:, 1]) / height < 1
        assert 0 <= chinese.quad[2, 1] - latin.quad[2, 1] < 0.15 * height
        assert_boxes_fit(sample, grey(sample) < 128, grey(sample) < 235)


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("fresh bread baked daily", "en", "fresh bread\nbaked daily"),
        ("欢迎光临，请进门", "zh", "欢迎光\n临，请进门"),
        ("ภาษาไทยง่ายมาก", "th", "ภาษาไทย\nง่ายมาก"),
        ("대한민국만세 서울", "ko", "대한민국만세\n서울"),
        ("unbreakable", "en", "unbreakable"),
    ],
)
def test_lines_break_where_the_script_allows(text, lang, expected):
    assert wrap(text, lang, 2) == expected


def test_labels_are_nfc_with_no_presentation_forms():
    for sample in draw(400, recipe="multilingual"):
        assert unicodedata.is_normalized("NFC", sample.label)
        assert not any("\ufb00" <= c <= "\ufdff" or "\ufe70" <= c <= "\ufefc" for c in sample.label)


def test_a_mongolian_suffix_stays_in_its_word_and_takes_its_own_form(tmp_path):
    text = "ᠮᠣᠯ\u202fᠤᠨ"
    draft = standing_in("ᠮᠣᠯᠤᠨ", "mong", "sub u202F u1824' by u0037;")
    draft.polygons("\u202f")
    font = draft.save(tmp_path / "Mongolian.ttf")
    block = set_in(Catalogue([font]), "Mongolian-Regular", text, "mn")
    assert TTFont(font).getGlyphID("u0037") in glyphs(block)
    (sample,) = draw(1, BARE | corpus(tmp_path, text) | {"fonts": [font]})
    (word,) = sample.words
    assert (word.text, len(word.chars)) == (text, 5)
