"""The bundled fonts: their size, licences, index and reach."""

import csv
import gzip
import re
from collections import Counter
from typing import get_args

import pytest

from synthgen.files import bundled
from synthgen.fontbook.catalogue import Catalogue, open_face
from synthgen.fontbook.index import SHIPPED_INDEX, index_bundled_fonts
from synthgen.fontbook.scripts import double_byte_characters, script_of_language
from synthgen.languages import SCRIPTS
from synthgen.recipe.faces import FaceStyle

FONTS = bundled("fonts")


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue([])


def test_the_shipped_index_is_current():
    current = gzip.decompress(SHIPPED_INDEX.read_bytes()) == index_bundled_fonts()
    assert current, "run: python -m synthgen.fontbook.index"


@pytest.mark.parametrize(("folder", "megabytes"), [("latin", 12), ("cjk", 16), ("other", 3)])
def test_size_budget(folder, megabytes):
    assert sum(path.stat().st_size for path in (FONTS / folder).rglob("*.*")) <= megabytes * 1e6


def test_every_font_is_usable_and_has_its_licence(catalogue):
    with (FONTS / "MANIFEST.tsv").open(encoding="utf-8") as file:
        rows = {FONTS / row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert not catalogue.left_out
    assert set(rows) == {face.path for face in catalogue.faces}
    for face in catalogue.faces:
        row = rows[face.path]
        assert (row["family"], row["style"]) == (face.family, face.style)
        assert (FONTS / re.search(r"\((.+)\)", row["licence"])[1]).is_file()
        if reserved := re.search(r"renamed from ([^;]+)", row["changes"]):
            assert reserved[1] not in f"{face.family} {face.name} {open_face(face).get_name(4)}"


def test_every_language_has_a_choice_of_families(catalogue):
    families = {lang: set() for lang in SCRIPTS}
    for face in catalogue.faces:
        for lang in catalogue.languages(face):
            if script_of_language(lang) in face.scripts:
                families[lang].add(face.family)
    assert len(families.pop("zh-Hant")) >= 2
    assert min(map(len, families.values())) >= 3
    assert sum(face.scripts == ("Latn",) for face in catalogue.faces) >= 400


def test_every_style_class_has_a_choice_of_families(catalogue):
    families = Counter(style for _, style in {(f.family, f.style) for f in catalogue.faces})
    assert set(families) == set(get_args(FaceStyle)) - {"other"}
    assert min(families.values()) >= 4


def test_chinese_reach(catalogue):
    gb2312 = "".join(double_byte_characters("gb2312", 0xB0A1, 0xF7FE))
    assert len(gb2312) == 6763
    assert sum(catalogue.can_draw(face, gb2312 + "，。！Az09") for face in catalogue.faces) >= 4
    # Only in the General Standard table, the last three beyond the Basic Multilingual Plane.
    assert any(catalogue.can_draw(face, "玥喆堃𠅤𬭚𫟼") for face in catalogue.faces)


def test_cjk_faces_keep_their_vertical_forms(catalogue):
    for face in catalogue.faces:
        if face.path.parent.name == "cjk" and face.family.startswith("Noto"):
            opened = open_face(face)
            assert "vmtx" in opened.table_tags
            assert "vert" in opened.get_language_feature_tags("GSUB")
