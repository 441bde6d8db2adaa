"""Users' own text."""

import logging
import os
import string
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from synthgen.errors import SynthgenError
from synthgen.fontbook.catalogue import Catalogue
from synthgen.rng import Rng
from tests import font_makers as make
from tests.test_text import (
    EVERYTHING,
    LATIN,
    UNITS,
    assert_well_formed,
    share,
    strings,
    texts,
    writer,
)

LINES = ["Café", "Hello, world", "Việt", "专卖店，好！", "سعر 25", "हँसोहीं", "می\u200cخواهم"]


@pytest.fixture
def save(tmp_path):
    def save(text, name="corpus.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((text if isinstance(text, str) else "\n".join(text)).encode(encoding))
        return path

    return save


def test_a_line_is_a_label(save):
    assert set(strings(writer(corpus=save(LINES)))) == set(LINES)


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_messy_file_is_the_same_as_a_clean_one(save, encoding):
    messy = "\ufeff" + "".join(f"  {line.replace(' ', '  ')}\xa0\r\n \r\n" for line in LINES)
    path = save(unicodedata.normalize("NFD", messy), "messy.txt", encoding)
    first, second = writer(corpus=save(LINES)), writer(corpus=path, encoding=encoding)
    assert texts(first) == texts(second)
    assert first.fingerprint == second.fingerprint


def test_a_changed_file_is_read_again(save):
    before = writer(corpus=save("old"))
    after = writer(corpus=save("newer"))
    assert set(strings(after)) == {"newer"}
    assert before.fingerprint != after.fingerprint


def test_presentation_forms_are_folded(save):
    labels = strings(writer(corpus=save(["ﬁne", "\ufefb", "\ufb2a", "﹁北﹂︐", "\u200fＡ！"])))
    assert set(labels) == {"fine", "لا", "ש\u05c1", "「北」，", "Ａ！"}


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_a_file_that_does_not_decode_is_named(save, encoding):
    with pytest.raises(SynthgenError, match=r"odd\.txt.*--encoding"):
        writer(corpus=save("shop\n" if "16" in encoding else "专卖店", "odd.txt", encoding))


def test_nothing_usable_names_the_cause(save, tmp_path):
    with pytest.raises(SynthgenError, match=r"corpus\.txt:1.*U\+73A5"):
        writer(LATIN, corpus=save("abc玥"))
    with pytest.raises(SynthgenError, match=r"U\+73A5"):
        writer(LATIN, corpus=save("玥玥玥"), corpus_format="prose")
    with pytest.raises(SynthgenError, match=r"text\.length"):
        writer(corpus=save("abc"), length=10)
    with pytest.raises(SynthgenError, match=r"corpus\.txt.*no text"):
        writer(corpus=save("\n \n"))
    with pytest.raises(SynthgenError, match="no such file"):
        writer(corpus=tmp_path / "missing.txt")


def test_skipped_lines_are_reported_only_on_request(save, caplog):
    path = save(["one", "", "abc玥", " ", "two", "玥"])
    with caplog.at_level(logging.WARNING):
        writer(LATIN, corpus=path)
        cached = writer(LATIN, corpus=path)
        assert not caplog.messages
        cached.report()
    blank, undrawable, total = caplog.messages
    assert total.endswith("2 of 4 lines are left")
    assert regex.search(r"2 blank lines.*corpus\.txt:2", blank)
    assert regex.search(r"2 lines.*corpus\.txt:3.*U\+73A5.*abc玥", undrawable)
    assert set(strings(cached)) == {"one", "two"}


def test_lines_that_would_not_look_like_their_label_are_skipped(save):
    path = save(["ok", "\u200b", "\u0301a", "अ\u093eज"])
    assert set(strings(writer(corpus=path))) == {"ok"}


def test_case_is_kept_unless_it_may_vary(save):
    capitals = frozenset("CAFE ")
    with pytest.raises(SynthgenError, match=r"U\+0061"):
        writer(capitals, corpus=save("Cafe"))
    assert set(strings(writer(capitals, corpus=save("Cafe"), case="keep,upper"))) == {"CAFE"}
    assert set(strings(writer(corpus=save("izmir"), lang="tr", case="upper"))) == {"İZMİR"}


def test_each_line_once(save):
    lines = [f"line {number}" for number in range(100)]
    paths = [save(lines[:30], "a.txt"), save([*lines[30:], "玥"], "b.txt")]
    source = writer(LATIN, corpus=paths, once=True)
    labels = strings(source, 100)
    assert source.distinct == 100
    assert labels != lines
    assert sorted(labels) == sorted(lines)
    assert labels == [source.draw(Rng("other"), index, "word").string for index in range(100)]
    assert labels != strings(writer(LATIN, seed=1, corpus=paths, once=True), 100)
    assert writer(LATIN, corpus=paths).distinct is None


def test_folders_and_weights(save, tmp_path):
    save("a", "folder/1.txt")
    save("b", "folder/2.TXT")
    save("not text", "folder/photo.jpg")
    labels = strings(writer(corpus=[tmp_path / "folder", save("c")], corpus_weights=[1, 3]), 2000)
    assert set(labels) == {"a", "b", "c"}
    assert share(labels, "c".__eq__) == pytest.approx(0.75, abs=0.04)


def test_counts_are_read_only_when_asked_for(save, caplog):
    path = save(["Route 66\t9", "exit\t1", "never\t0"])
    labels = strings(writer(corpus=path, corpus_format="counts"), 2000)
    assert set(labels) == {"Route 66", "exit"}
    assert share(labels, "exit".__eq__) == pytest.approx(0.1, abs=0.03)
    with caplog.at_level(logging.WARNING):
        writer(corpus=path).report()
    assert "corpus_format=counts" in caplog.text
    with pytest.raises(SynthgenError, match=r"corpus\.txt:2"):
        writer(corpus=save(["a\t1", "Route 66"]), corpus_format="counts")
    with pytest.raises(SynthgenError, match="ambiguous"):
        writer(corpus=save("a\t1.200"), corpus_format="counts")


@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("en", "shop"),
        ("zh", "iPhone 专卖店"),
        ("zh-Hant", "臺灣銀行"),
        ("ja", "東京のホテル"),
        ("ko", "학교"),
        ("ar", "مدرسة"),
        ("fa", "پارک"),
        ("hi", "भारत"),
        ("vi", "phở Việt"),
        ("el", "οδός"),
    ],
)
def test_the_language_is_found_from_the_text(save, lang, line):
    assert {text.lang for text in texts(writer(corpus=save(line)), 5)} == {lang}


def test_each_line_of_a_mixed_corpus_has_its_language(save):
    drawn = texts(writer(corpus=save(["rue", "商店", "שלום"]), lang="fr"))
    assert set(drawn) == {("rue", "fr"), ("商店", "zh"), ("שלום", "he")}


@pytest.mark.parametrize(
    "sentence",
    [
        "the quick brown fox jumps ",
        "नमस्ते दुनिया हँसोहीं ",
        "น้ำแข็งที่นี่อร่อยมาก",
        "東京か\u309aき葛\ufe00城、",
    ],
)
def test_prose_is_cut_between_clusters(save, sentence):
    prose = sentence * 40
    source = writer(corpus=save(prose), corpus_format="prose")
    clusters = set(regex.findall(r"\X", prose))
    for unit in UNITS:
        for label in strings(source, 60, unit):
            assert label in prose
            assert set(regex.findall(r"\X", label)) <= clusters
            assert " " not in sentence or set(label.split()) <= set(sentence.split())


@pytest.mark.parametrize("corpus_format", ["lines", "prose"])
def test_balancing_brings_out_rare_characters(save, corpus_format):
    path = save(["天地人和天地人和天地"] * 2000 + ["天地人和玥地人和天地"])
    source = writer(corpus=path, corpus_format=corpus_format, length=10, balance=True)
    labels = strings(source, 100)
    assert {len(label) for label in labels} == {10}
    assert Counter("".join(labels))["玥"] >= 20


def test_a_corpus_larger_than_a_chunk_can_be_opened_by_many_at_once(save):
    path = save([f"номер {number}" for number in range(100_000)])
    with ThreadPoolExecutor(3) as pool:
        sources = list(pool.map(lambda _: writer(corpus=path, once=True), range(3)))
    assert {source.distinct for source in sources} == {100_000}
    assert strings(sources[0]) == strings(sources[2])
    assert all(regex.fullmatch(r"номер \d+", label) for label in strings(sources[0]))


@settings(max_examples=25)
@given(
    st.text(st.characters(min_codepoint=1, codec="utf-8") | st.sampled_from(" \n\r\t\u0301\ufe70")),
    st.sampled_from(["lines", "prose"]),
)
def test_any_text_gives_clean_labels(tmp_path_factory, text, corpus_format):
    path = tmp_path_factory.mktemp("any") / "corpus.txt"
    path.write_bytes(f"some plain words\n{text}".encode())
    source = writer(corpus=path, corpus_format=corpus_format, case="keep,upper,title")
    for unit in ("word", "line"):
        for label in strings(source, 20, unit):
            assert_well_formed(label)
            assert set(label) <= EVERYTHING


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("Ba\u200bkery", "Bakery"),
        ("Ba\u2060ke\u200dr\u200cy\u034f", "Bakery"),
        ("Cafe\u200d\u0301 \u200c 5\u202f€", "Café 5 €"),
        ("北\u200b京\ufe0f\U000e0067", "北京"),
        ("\u200cدر\u200cها\u200c", "درها"),
        ("می\u200c\u200cروم", "می\u200cروم"),
        ("ب\u200dب", "بب"),
        ("क\u200dम\u200c", "कम"),
        *((kept, kept) for kept in ("ه\u200d", "क्\u200dष", "क्\u200cष", "ශ්\u200dරී", "র\u200d্য")),
        *((kept, kept) for kept in ("ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ", "ᠬᠠᠷ\u180eᠠ", "葛\U000e0101", "အိမ်", "ဥုံ")),
    ],
)
def test_a_label_holds_what_changes_the_picture_and_nothing_else(save, line, label):
    source = writer(EVERYTHING | {"\U000e0101"}, corpus=save(line))
    assert strings(source, 1) == [label]


def test_a_charset_file_can_hold_joiners(save):
    lines = ["می\u200cروم", "ᠯ\u202fᠤᠨ"]
    charset = save(sorted(set("".join(lines))), "dict.txt")
    assert set(strings(writer(corpus=save(lines), charset_file=str(charset)))) == set(lines)


@pytest.mark.parametrize(
    "charset", ["a-z0-9", "A-Z", "[a-z]+", "а-я.", r"\d.", "digits", "dict.txt"]
)
def test_a_charset_that_is_not_meant_as_its_characters_is_refused(charset):
    with pytest.raises(SynthgenError, match=r"text\.charset: .*\[(a-z|A-Z)0-9]"):
        writer(charset=charset)


@pytest.mark.parametrize(
    "charset", ["0123456789-.", "+-0123", "09-AB", "ab-c", string.punctuation + "ab"]
)
def test_a_list_of_characters_may_have_a_hyphen(charset):
    assert set("".join(strings(writer(charset=charset, sources="random"), 600))) == set(charset)


@pytest.mark.parametrize("corpus_format", ["lines", "counts", "prose"])
def test_a_corpus_that_the_fonts_mostly_lack_names_the_script(save, corpus_format):
    count = "\t1" * (corpus_format == "counts")
    path = save([line + count for line in ["ATM", "24"] + ["தமிழ் 7"] * 333])
    with pytest.raises(SynthgenError, match=r"(333 of its 335 lines|of its .* letters).*Tamil"):
        writer(LATIN, corpus=path, corpus_format=corpus_format)


def test_a_charset_may_leave_out_most_of_a_corpus(save):
    path = save(["ATM"] + ["தமிழ்"] * 9)
    assert strings(writer(LATIN, corpus=path, charset="alnum"), 1) == ["ATM"]


@pytest.mark.parametrize(
    ("fonts", "line"),
    [
        (["Lalezar-Regular"], "عبد الله"),
        (["Pacifico-Regular"], "OMAN"),
        (["Roboto-Regular", "Mukta-Medium"], "ж\u093e"),
        (["NotoSansSC-Bold"], "葛\U000e01e0"),
    ],
)
def test_a_line_that_no_one_font_draws_is_skipped_before_the_run(save, caplog, fonts, line):
    fonts = [make.bundled_font(name) for name in fonts]
    source = writer(Catalogue(fonts).alphabet, corpus=save(["Oman", line, "Peru"]), once=True)
    with caplog.at_level(logging.WARNING):
        source.report()
    assert sorted(strings(source, source.distinct)) == ["Oman", "Peru"]
    assert "corpus.txt:2: no one font can draw" in caplog.text


@pytest.mark.parametrize("part", ["json", "txt", "ends", "totals", "npy"])
@pytest.mark.parametrize("kept", [0, 0.8])
def test_a_truncated_cache_is_made_again(save, tmp_path, monkeypatch, part, kept):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    path = save([f"line {number}\t{number}" for number in range(100)])
    fields = {"corpus": path, "corpus_format": "counts", "balance": 0.5}
    before = strings(writer(LATIN, **fields))
    (cached,) = (tmp_path / "cache").rglob(f"*.{part}")
    os.truncate(cached, int(kept * cached.stat().st_size))
    assert strings(writer(LATIN, **fields)) == before


def test_counts_as_a_spreadsheet_saves_them(save):
    rows = ['"1,000"\t1', '"5"" pipe"\t1', '"exit"\t"1"', '"Quoted"\t1', "\x1b[32mTotal\x1b[0m\t1"]
    labels = strings(writer(corpus=save(rows), corpus_format="counts"))
    assert set(labels) == {"1,000", '5" pipe', "exit", '"Quoted"', "Total"}
    with pytest.raises(SynthgenError, match=r"corpus\.txt:3: Total is the sum"):
        writer(corpus=save(["a\t1", "b\t2", "Total\t3"]), corpus_format="counts")


@pytest.mark.parametrize(
    "lines",
    [
        ["a", "b", "7"],
        ["a\t120", "b\t36", "7\t5"],
        ["<blank> 0", "a 1", "b 2", "7 3"],
        ["[UNK]", "ab7", "</s>"],
    ],
)
def test_a_dictionarys_tokens_and_numbers_are_not_characters(save, lines):
    source = writer(charset_file=str(save(lines, "dict.txt")), sources="random")
    assert set("".join(strings(source))) == set("ab7")
