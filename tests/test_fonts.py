"""The catalogue: finding fonts, caching what they draw, and choosing one."""

import logging
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import regex
import uharfbuzz as hb

from synthgen.errors import SynthgenError
from synthgen.fontbook import index as font_index
from synthgen.fontbook.catalogue import Catalogue, open_face
from synthgen.inspection.specimens import list_fonts
from synthgen.rng import Rng
from tests import font_makers as make


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue([])


def picks(catalogue, text, lang, count=300):
    rng = Rng(0)
    return [catalogue.pick(rng, text, lang) for _ in range(count)]


def test_every_container_is_found_and_opens(tmp_path):
    for name in ("A.ttf", "deep/er/B.TTF", "C.woff", "字体/D.woff2"):
        make.plain(tmp_path / name)
    make.collection(tmp_path / "two.ttc", E="abc", F="123")
    found = Catalogue([tmp_path])
    assert [face.family for face in found.faces] == list("ABCDEF")
    for face in found.faces:
        assert set(map(ord, found.characters(face) & set(make.LATIN))) == set(
            open_face(face).unicodes
        )
    assert {face.name for face in picks(found, "12", "en")} >= {"F-Regular"}
    assert not found.can_draw(found.faces[-1], "a")


def test_a_variable_face_gives_its_axes():
    (face,) = Catalogue([make.bundled_font("Montserrat-ThinItalic")]).faces
    assert (face.family, face.weight, face.italic) == ("Montserrat", 100, True)
    assert face.axes == (("wght", 100, 100, 900),)


def test_bad_files_are_reported_once_and_only_when_asked(tmp_path, caplog):
    make.plain(tmp_path / "Good.ttf")
    make.truncated(tmp_path / "Cut.ttf", share=0.95)
    make.truncated(tmp_path / "Cut.woff2")
    garbled = make.plain(tmp_path / "Tag.ttf")
    garbled.write_bytes(garbled.read_bytes().replace(b"post", b"pos\xff", 1))
    (tmp_path / "empty.otf").touch()
    (tmp_path / "gone.ttf").symlink_to(tmp_path / "nowhere")
    for name in ("noise.ttf", "notes.txt", "OFL.txt"):
        (tmp_path / name).write_text("not a font")
    with caplog.at_level(logging.WARNING, "synthgen"):
        found = Catalogue([tmp_path, tmp_path])
        assert not caplog.messages
        found.report()
    assert [face.family for face in found.faces] == ["Good"]
    named = sorted(message.split(":")[0] for message in caplog.messages)
    bad = ["Cut.ttf", "Cut.woff2", "Tag.ttf", "empty.otf", "gone.ttf", "noise.ttf", "notes.txt"]
    assert named == [str(tmp_path / name) for name in bad]


@pytest.mark.parametrize("suffix", ["txt", "pb", "ttf"])
def test_a_heap_of_other_files_gets_one_line(tmp_path, caplog, suffix):
    make.plain(tmp_path / "Good.ttf")
    for number in range(170):
        (tmp_path / f"family-{number}.{suffix}").write_text("Permission is hereby granted")
    with caplog.at_level(logging.WARNING, "synthgen"):
        Catalogue([tmp_path]).report()
    (message,) = caplog.messages
    assert "169 more" in message


def test_the_bundled_fonts_have_a_name(tmp_path, catalogue, monkeypatch):
    own = make.plain(tmp_path / "Own.ttf")
    both = Catalogue([own, Path("bundled")])
    assert {face.path for face in both.faces} == {own, *(face.path for face in catalogue.faces)}
    assert Catalogue([Path("bundled")]).fingerprint == catalogue.fingerprint
    make.plain(tmp_path / "bundled" / "Other.ttf")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SynthgenError, match="full path"):
        Catalogue([Path("bundled")])
    assert len(Catalogue([tmp_path / "bundled"]).faces) == 1


@pytest.mark.parametrize("lang", ["ta", "ta-LK", "Taml", "Tamil", "tamil"])
def test_fonts_are_listed_for_any_language_or_script(tmp_path, lang):
    tamil = regex.findall(r"[\p{L}\p{M}]", "".join(map(chr, range(0xB83, 0xBCE))))
    make.standing_in(tamil, "tml2").save(tmp_path / "Tamil.ttf")
    make.plain(tmp_path / "Latin.ttf")
    listing = list_fonts([tmp_path], lang, tmp_path / "sheet.png")
    assert [face.family for face in listing.languages] == ["Tamil"]
    assert regex.fullmatch(r"[\p{Tamil} ]+", listing.specimen(*listing.languages)[0])


def test_listing_by_language_asks_for_all_its_letters(tmp_path):
    make.plain(tmp_path / "Polish.ttf", make.LATIN + "ąćęłńóśźż")
    make.plain(tmp_path / "Nearly.ttf", make.LATIN + "ąćęńóśźż")
    assert [face.family for face in list_fonts([tmp_path], "pl").languages] == ["Polish"]
    with pytest.raises(SynthgenError, match="--lang Elvish"):
        list_fonts([tmp_path], "Elvish")


def outline(face, letter):
    font, raster = hb.Font(open_face(face)), hb.RasterDraw()
    raster.transform = (0.02, 0, 0, 0.02, 0, 0)
    raster.draw_glyph(font, font.get_nominal_glyph(ord(letter)))
    return raster.render().buffer


def test_a_font_that_is_overwritten_does_no_harm_or_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    paths = [make.plain(tmp_path / f"{name}.ttf") for name in ("Opened", "Unopened")]
    opened, unopened = Catalogue(paths).faces
    before = outline(opened, "z")
    paths[0].write_bytes(b"")
    make.plain(paths[1], source="Jost-Regular")
    assert outline(opened, "z") == before
    with pytest.raises(SynthgenError, match=r"Unopened\.ttf: changed during the run"):
        open_face(unopened)


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_copy_in_the_cache_is_made_again(tmp_path, monkeypatch, kept):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    (face,) = Catalogue([make.plain(tmp_path / "Packed.woff2")]).faces
    open_face.cache_clear()
    before = outline(face, "z")
    open_face.cache_clear()
    copy = tmp_path / "cache" / "fonts" / f"{face.content}.sfnt"
    whole = copy.read_bytes()
    copy.write_bytes(whole[: int(kept * len(whole))])
    assert outline(face, "z") == before
    assert copy.read_bytes() == whole


def test_no_usable_font_says_why(tmp_path):
    with pytest.raises(SynthgenError, match="no font files"):
        Catalogue([tmp_path])
    with pytest.raises(SynthgenError, match="no such file"):
        Catalogue([tmp_path / "missing"])
    make.dingbat(tmp_path / "Stars.ttf")
    with pytest.raises(SynthgenError, match=r"Stars\.ttf: symbol font"):
        Catalogue([tmp_path])


def test_only_new_and_changed_files_are_probed(tmp_path, monkeypatch):
    make.plain(tmp_path / "Old.ttf")
    make.plain(tmp_path / "Changed.ttf")
    before = Catalogue([tmp_path])
    make.plain(tmp_path / "New.ttf")
    make.empty_outline(tmp_path / "Changed.ttf", "B")
    probed, probe = [], font_index.probe
    monkeypatch.setattr(font_index, "probe", lambda *file: probed.append(file[0]) or probe(*file))
    after = Catalogue([tmp_path])
    assert [path.stem for path in probed] == ["Changed", "New"]
    assert {face.family for face in picks(after, "B", "en")} == {"Old", "New"}
    assert after.fingerprint != before.fingerprint


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    font = make.plain(tmp_path / "Plain.ttf")
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    first = Catalogue([font])
    (entry,) = (tmp_path / "cache").rglob("*.json")
    entry.write_text("{")
    assert Catalogue([font]).faces == first.faces


def test_processes_share_a_cold_cache(tmp_path, monkeypatch):
    for name in "ABC":
        make.plain(tmp_path / "fonts" / f"{name}.woff2")
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    code = (
        "import pathlib, sys; from synthgen.fontbook.catalogue import Catalogue;"
        "print(Catalogue([pathlib.Path(sys.argv[1])]).fingerprint)"
    )
    command = [sys.executable, "-c", code, tmp_path / "fonts"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    printed = {run.communicate()[0].strip() for run in runs}
    assert printed == {Catalogue([tmp_path / "fonts"]).fingerprint}


def test_file_names_and_copies_change_nothing(tmp_path):
    fonts = [make.plain(tmp_path / "here" / f"{name}.ttf") for name in "AB"]
    (tmp_path / "there").mkdir()
    for font, name in zip([*fonts, fonts[0]], "zyx", strict=True):
        shutil.copy(font, tmp_path / "there" / f"{name}.ttf")
    here, there = Catalogue([tmp_path / "here"]), Catalogue([tmp_path / "there"])
    assert here.fingerprint == there.fingerprint
    assert [f.name for f in picks(here, "a", "en")] == [f.name for f in picks(there, "a", "en")]


def test_families_are_equally_likely(tmp_path):
    for name in ("One-Regular", "Many-Thin", "Many-Light", "Many-Bold", "Many-Black"):
        make.plain(tmp_path / f"{name}.ttf", "abc")
    counts = Counter(face.name for face in picks(Catalogue([tmp_path]), "abc", "en", 2000))
    assert len(counts) == 5
    assert 900 < counts["One-Regular"] < 1100


@pytest.mark.parametrize(
    ("text", "lang", "script"),
    [
        ("骨直", "zh", "Hans"),
        ("骨直", "zh-Hant", "Hant"),
        ("骨直", "zh-TW", "Hant"),
        ("骨直", "ja-JP", "Jpan"),
        ("東京", "zh", "Hant"),
        ("한글 12", "ko", "Kore"),
        ("iPhone 专卖店", "zh", "Hans"),
        ("iPhone 15", "zh", "Latn"),
        ("25", "ar", "Arab"),
        ("25", "und", "Latn"),
        ("Привет", "uk", "Latn"),
        ("مرحبا", "und", "Arab"),
        ("Hello", "x-private", "Latn"),
    ],
)
def test_faces_made_for_the_text_come_first(catalogue, text, lang, script):
    assert {face.scripts for face in picks(catalogue, text, lang)} == {(script,)}


def test_any_able_face_serves_when_none_was_made_for_the_text():
    japanese = Catalogue([make.bundled_font("NotoSansCJKjp-Bold")])
    assert japanese.pick(Rng(0), "骨", "zh") == japanese.pick(Rng(0), "abc", "en") is not None


def test_no_face_is_picked_for_part_of_a_text(catalogue):
    assert catalogue.pick(Rng(0), "שלום 专", "he") is None
    assert catalogue.pick(Rng(0), "a\U0010ffff", "en") is None


def test_spaces_and_invisible_characters_need_no_glyph(tmp_path):
    found = Catalogue([make.plain(tmp_path / "Few.ttf", "abc ")])
    text = "a\u200bb\u200c\u200d\xa0\u3000\ufe0fc"
    assert found.can_draw(found.faces[0], text)
    assert set(text) <= found.alphabet
    assert set(filter(str.isalnum, found.alphabet)) == set("abc")
    buffer = hb.Buffer()
    buffer.add_str("a".join(sorted(found.alphabet)))
    buffer.guess_segment_properties()
    hb.shape(hb.Font(open_face(found.faces[0])), buffer)
    assert all(glyph.codepoint for glyph in buffer.glyph_infos)


def shares(catalogue, text):
    return Counter(face.style for face in picks(catalogue, text, "en", 4000))


def test_a_weight_multiplies_the_chance_of_each_family_of_its_class(tmp_path):
    for name in ("A Sans-Regular", "B Sans-Regular", "C Stencil-Regular", "C Stencil-Bold"):
        make.plain(tmp_path / f"{name}.ttf", "abc")
    counts = shares(Catalogue([tmp_path], {"stencil": 6}), "abc")
    assert counts["stencil"] / counts["sans"] == pytest.approx(3, rel=0.1)


def test_a_class_of_weight_zero_is_the_last_resort(tmp_path):
    make.plain(tmp_path / "A Sans.ttf", "abc")
    make.plain(tmp_path / "B Mono.ttf", "abc123")
    found = Catalogue([tmp_path], {"mono": 0})
    assert set(shares(found, "abc")) == {"sans"}
    assert set(shares(found, "abc1")) == {"mono"}


@pytest.mark.parametrize(
    ("family", "panose", "ibm_class", "style"),
    [
        ("Army Stencil Sans", (2, 11, 0), 0, "stencil"),
        ("Manuscripts", (0, 0, 0), 0, "other"),
        ("Plain", (2, 11, 0), 0, "sans"),
        ("Plain", (2, 2, 9), 0, "mono"),
        ("Plain", (3, 0, 0), 0, "handwriting"),
        ("Plain", (2, 2, 0), 5, "slab"),
    ],
)
def test_a_users_face_has_the_class_that_it_states(tmp_path, family, panose, ibm_class, style):
    font = make.Draft("abc").font(family)
    stated = font["OS/2"].panose
    stated.bFamilyType, stated.bSerifStyle, stated.bProportion = panose
    font["OS/2"].sFamilyClass = ibm_class << 8
    font.save(tmp_path / "Font.ttf")
    assert Catalogue([tmp_path]).faces[0].style == style
