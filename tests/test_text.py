"""Bundled text, patterns, case, charsets and the settings."""

import logging
import re
import string
import tomllib
import unicodedata
from collections import Counter

import pytest
import regex
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from synthgen.errors import SynthgenError
from synthgen.files import bundled
from synthgen.languages import SCRIPTS
from synthgen.recipe.text import TextSettings
from synthgen.rng import Rng
from synthgen.text.bundled import Signs
from synthgen.text.case import recase
from synthgen.text.chance import shuffled
from synthgen.text.charsets import gb2312
from synthgen.text.rules import Rules
from synthgen.text.source import Context
from synthgen.text.writer import Writer

LATIN = frozenset(map(chr, range(0x20, 0x7F)))
EVERYTHING = frozenset(map(chr, [*range(0x20, 0xD800), *range(0xF900, 0xFFF0)]))
UNITS = ("word", "line", "paragraph")
HANZI = set(regex.findall(r"[\u4e00-\u9fff]", gb2312()))


def writer(alphabet=EVERYTHING, seed=0, **fields):
    return Writer(TextSettings(**fields), seed, alphabet)


def texts(source, count=300, unit="word"):
    rng = Rng("test")
    return [source.draw(rng, index, unit) for index in range(count)]


def strings(source, count=300, unit="word"):
    return [text.string for text in texts(source, count, unit)]


def share(items, test):
    return sum(map(bool, map(test, items))) / len(items)


def assert_well_formed(label):
    assert label
    assert label == unicodedata.normalize("NFC", label) == " ".join(label.split())
    assert not regex.search(r"\p{Cc}|[\ufb00-\ufb4f\ufe70-\ufefc]|(^| )\p{M}", label), label


def bundle(lang):
    return Signs(Context(TextSettings(), lang, Rules(EVERYTHING, frozenset(), (1, 100)))).bundle


def vocabulary(lang):
    return {word for words in bundle(lang).sign_words.bands.items for word in words}


@pytest.mark.parametrize("lang", SCRIPTS)
def test_each_language_writes_clean_text_in_its_script(lang):
    script = {
        "Hans": r"\p{Han}",
        "Hant": r"\p{Han}",
        "Jpan": r"[\p{Han}\p{Hira}\p{Kana}]",
        "Kore": r"\p{Hang}",
    }.get(SCRIPTS[lang], rf"\p{{{SCRIPTS[lang]}}}")
    source = writer(lang=lang)
    lengths = []
    for unit in UNITS:
        drawn = texts(source, 400, unit)
        labels = [text.string for text in drawn]
        for label in labels:
            assert_well_formed(label)
        assert {text.lang for text in drawn} == {lang}
        assert share(labels, regex.compile(script).search) > 0.8
        lengths.append(sum(map(len, labels)))
    assert lengths == sorted(lengths)


@pytest.mark.parametrize("lang", SCRIPTS)
def test_every_sign_rule_can_be_filled(lang):
    signs = Signs(Context(TextSettings(), lang, Rules(EVERYTHING, frozenset(), (1, 100))))
    rng = Rng(0)
    for _ in range(1000):
        for unit in ("word", "line"):
            label = signs.write(rng, unit)
            assert_well_formed(label)
            assert "<" not in label
        assert_well_formed(signs.punctuate("a", rng))


def test_the_bundle_keeps_to_its_budget():
    assert sum(path.stat().st_size for path in bundled("corpora").rglob("*.*")) < 4_000_000


def test_lists_are_spelt_as_their_languages_are():
    assert {"Straße", "Haus", "groß", "und"} <= vocabulary("de")
    assert {"학교", "먹다"} <= vocabulary("ko")
    assert not {"습니다", "는", "었"} & vocabulary("ko")
    assert {"國家", "臺灣"} <= vocabulary("zh-Hant")
    assert not set("国这们说") & set(bundle("zh-Hant").letters)
    for lang in ("fr", "de", "it", "es", "vi"):
        assert not {"with", "which", "would"} & vocabulary(lang)


def test_english_has_no_obscenities_and_keeps_everyday_words():
    words = vocabulary("en")
    assert not [word for word in words if re.search("fuck|bitch|porn|whore|^shit", word.lower())]
    assert {"black", "hotel", "class", "cocktail", "London"} <= words


def test_english_looks_like_signs():
    labels = strings(writer(), 10_000)
    cased = [label for label in labels if label.isalpha()]
    assert share(cased, str.isupper) == pytest.approx(0.55, abs=0.05)
    assert share(cased, str.istitle) == pytest.approx(0.25, abs=0.05)
    assert share(cased, str.islower) == pytest.approx(0.20, abs=0.05)
    assert share(labels, re.compile(r"\d").search) == pytest.approx(0.10, abs=0.03)
    assert share(labels, lambda label: len(label) <= 5) > 0.5
    assert len(set(labels)) > 7000
    assert not any(" " in label for label in labels)


def test_a_draw_depends_only_on_its_arguments():
    first, second = (writer(lang="en,zh,th", balance=0.5) for _ in range(2))
    calls = [(index, unit) for index in range(100) for unit in UNITS]
    forwards = [first.draw(Rng(index), index, unit) for index, unit in calls]
    backwards = [second.draw(Rng(index), index, unit) for index, unit in reversed(calls)]
    assert forwards == backwards[::-1]
    assert first.fingerprint == second.fingerprint != writer().fingerprint


def test_languages_follow_their_weights():
    drawn = texts(writer(lang="en:3,zh:1"), 2000)
    assert share(drawn, lambda text: text.lang == "zh") == pytest.approx(0.25, abs=0.04)


def test_only_capitals_give_capitals():
    labels = strings(writer(frozenset(string.ascii_uppercase + " ")))
    assert all(label.isupper() for label in labels)
    assert len(set(labels)) > 250


@pytest.mark.parametrize("lang", ["zh", "ar", "ru", "vi"])
def test_a_language_without_fonts_is_an_error(lang):
    with pytest.raises(SynthgenError, match=rf"cannot write {lang}.*U\+"):
        writer(LATIN, lang=["en", lang])


@settings(max_examples=15)
@given(
    st.sets(st.sampled_from(string.ascii_lowercase + string.digits), min_size=1),
    st.integers(1, 14),
    st.integers(0, 5),
)
def test_charset_and_length_always_hold(chars, shortest, spread):
    source = writer(LATIN, charset="".join(chars), length=(shortest, shortest + spread))
    for unit in UNITS:
        for label in strings(source, 20, unit):
            assert_well_formed(label)
            assert set(label) <= chars | {" "}
            assert unit == "paragraph" or shortest <= len(label) <= shortest + spread


def test_charsets_by_class_name_and_file(tmp_path, caplog):
    assert set("".join(strings(writer(charset="[0-9]")))) == set(string.digits)
    assert all(label.isalnum() for label in strings(writer(charset="alnum")))
    (tmp_path / "keys.txt").write_text("x\ny\n玥\n", "utf-8-sig")
    source = writer(LATIN, charset_file=str(tmp_path / "keys.txt"), sources="random")
    assert set("".join(strings(source))) == {"x", "y"}
    with caplog.at_level(logging.WARNING):
        source.report()
    assert "U+73A5" in caplog.text


def test_balanced_chinese_lines_show_all_of_gb2312():
    labels = strings(writer(lang="zh", sources="prose", length=10, balance=True), 200_000)
    counts = Counter("".join(labels))
    assert {len(label) for label in labels} == {10}
    assert len(HANZI) == 6763
    assert min(counts[char] for char in HANZI) >= 20


def test_one_round_of_balancing_covers_a_charset_with_its_symbols():
    source = writer(lang="zh", charset="gb2312", balance=True)
    assert set("".join(strings(source, 7600))) >= set(gb2312()) - {"\u3000"}


@pytest.mark.parametrize(
    "pattern",
    [
        r"[A-Z]{2}\d{4}",
        r"^(ab|c)+x?$",
        r"[^a-z]\w\S.",
        r"(?:№|#)\d{1,3}",
        r"[京沪]\D*?z",
        r"\$\d\.",
    ],
)
def test_patterns_alone_give_only_their_matches(pattern):
    assert all(re.fullmatch(pattern, label) for label in strings(writer(patterns=pattern)))


def test_a_pattern_can_have_several_lines_and_has_its_own_language():
    pattern = r"[A-Z]{2}\d{4}\n[A-Z]{2}\d{4}"
    assert all(re.fullmatch(pattern, label) for label in strings(writer(LATIN, patterns=pattern)))
    assert {text.lang for text in texts(writer(patterns=r"[京沪]A\d{5}"))} == {"zh"}


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[a", "unterminated"),
        (r"(a)\1", "back-reference"),
        ("(?=a)a", "look-around"),
        ("(?i)a", "flags"),
        ("a{999999999}", "1000"),
        ("((a{0,99}){0,99}){0,99}", "1000"),
        (" ", "nothing"),
        ("玥", "U.73A5"),
    ],
)
def test_bad_patterns_are_refused(pattern, cause):
    with pytest.raises(SynthgenError, match=f"text.patterns.*{cause}"):
        writer(LATIN, patterns=pattern)


def test_sources_follow_their_weights():
    labels = strings(writer(patterns="@@@", sources="patterns:1,words:3"), 2000)
    assert share(labels, "@@@".__eq__) == pytest.approx(0.25, abs=0.04)


def test_a_source_registers_through_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "dice.py").write_text(
        "from synthgen.text.source import Source\n"
        "class Dice(Source):\n"
        "    def write(self, rng, unit):\n"
        "        return f' roll  {1 + rng.below(6)} '\n"
    )
    (info := tmp_path / "dice-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: dice\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[synthgen.text_sources]\ndice = dice:Dice\n")
    monkeypatch.syspath_prepend(tmp_path)
    labels = strings(writer(sources="dice", case="upper"))
    assert set(labels) == {f"ROLL {number}" for number in range(1, 7)}
    with pytest.raises(SynthgenError, match=r"no source is called dise.*dice"):
        writer(sources="dise")


@pytest.mark.parametrize(
    ("text", "case", "lang", "expected"),
    [
        ("istanbul", "upper", "tr", "İSTANBUL"),
        ("ISPARTA", "lower", "tr", "ısparta"),
        ("Straße", "upper", "de", "STRASSE"),
        ("οδός", "upper", "el", "ΟΔΟΣ"),
        ("ΟΔΟΣ", "lower", "el", "οδος"),
        ("joe's café", "title", "en", "Joe's Café"),
    ],
)
def test_case_follows_the_language(text, case, lang, expected):
    assert recase(text, case, lang) == expected


@given(st.integers(1, 200), st.text(string.ascii_letters))
def test_shuffling_is_a_permutation(count, key):
    assert sorted(shuffled(index, count, key) for index in range(count)) == list(range(count))


def test_settings_take_short_forms_and_survive_toml():
    short = TextSettings(lang=["ZH_hant:2", "en"], corpus="a.txt", case="upper", length=10)
    assert short.lang == {"en": 1, "zh-Hant": 2}
    assert TextSettings(**tomllib.loads(tomli_w.dumps(short.model_dump(mode="json")))) == short


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"corpus": ["a", "b"], "corpus_weights": [1, 2, 3]}, "corpus_weights"),
        ({"lang": "en:0"}, "lang"),
        ({"lang": "english"}, "lang"),
        ({"encoding": "nope"}, "encoding"),
        ({"length": [5, 2]}, "length"),
        ({"once": True}, "once"),
        ({"sources": "corpus"}, "corpus"),
    ],
)
def test_bad_settings_are_named(fields, named):
    with pytest.raises(ValidationError, match=named):
        TextSettings(**fields)
