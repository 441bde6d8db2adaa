"""A user's own text: labels a line, with or without counts, or prose."""

from collections import Counter
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import find_files
from synthgen.fontbook.scripts import script_name, script_of
from synthgen.recipe.text import CorpusFormat
from synthgen.rng import Rng
from synthgen.text.clean import squeeze
from synthgen.text.corpus_cache import BLANK, TABBED, CleanCorpus, Reading
from synthgen.text.cutting import cut, gap, margin, target_length
from synthgen.text.detect import Detector
from synthgen.text.rules import NO_FONT, NO_ONE_FONT, is_sound, spell, writable
from synthgen.text.source import Context, Source, Unit

_SUFFIXES = (".txt", ".tsv")
_LONGEST_UTF8 = 4


class Corpus(Source):
    """One file or folder of `text.corpus`."""

    is_clean = True

    def __init__(self, context: Context, root: Path, format: CorpusFormat) -> None:
        super().__init__(context)
        self._root, self._format = root, format
        files, self._strays = find_files(root, _SUFFIXES)
        if not files:
            raise SynthgenError(f"{root}: holds no {' or '.join(_SUFFIXES)} files")
        settings = context.settings
        reading = Reading(format, settings.encoding, self.rules, tuple(self.cases.items), self.lang)
        self.clean = CleanCorpus(files, reading)
        summary = self.clean.summary
        self.lines, self.fingerprint = summary.lines, summary.fingerprint
        self._refuse_if_mostly_undrawn()
        if not self.lines:
            faults = (at for kind, (_, at) in summary.notes.items() if kind not in (BLANK, TABBED))
            raise SynthgenError(f"no usable line in {next(faults, f'{root}: it holds no text')}")
        self._chars = writable(summary.char_counts, self.rules.allowed, self.cases.items)
        by_weight = sorted(settings.lang, key=lambda lang: -settings.lang[lang])
        self._detector = Detector(summary.char_counts, by_weight)
        self.lang = self._detector.main
        if settings.balance:
            self.clean.places(" ")  # Builds the index here, before any worker needs it.

    def _refuse_if_mostly_undrawn(self) -> None:
        summary, rules = self.clean.summary, self.rules
        lost, kept, unit = Counter(summary.lost_scripts), summary.lines, "lines"
        notes = (at for kind, (_, at) in summary.notes.items() if kind in (NO_FONT, NO_ONE_FONT))
        example = next(notes, "")
        if self._format == "prose":
            counts, cases, unit = summary.char_counts, self.cases.items, "letters"
            letters = {char for char in counts if char.isalpha()}
            letters = writable(letters, rules.charset, cases) if rules.charset else letters
            drawn = writable(letters, rules.alphabet, cases)
            kept = sum(counts[char] for char in drawn)
            for char in sorted(letters - drawn, key=lambda char: (counts[char], char)):
                lost[script_of(char)] += counts[char]
                example = f"most often {spell(char)}"
        if lost.total() > kept:
            script = lost.most_common(1)[0][0]
            raise SynthgenError(
                f"{self._root}: the fonts cannot draw {lost.total():,} of its "
                f"{lost.total() + kept:,} {unit} ({example}); add a font for the "
                f"{script_name(script)} script: --fonts PATH --fonts bundled"
            )

    def language(self, string: str) -> str:
        return self._detector.language(string)

    def write(self, rng: Rng, unit: Unit) -> str:
        if self._format == "prose":
            return self._cut(rng, unit, rng.below(self.clean.size - 1))
        return self._extend(self._any_line(rng), rng, unit)

    def characters(self) -> frozenset[str]:
        return frozenset(char for char in self._chars if is_sound("a" + char) and char.strip())

    def write_with(self, rng: Rng, unit: Unit, char: str) -> str:
        places = self.clean.places(char)
        offset = int(places[rng.below(len(places))])
        if self._format == "prose":
            return self._cut(rng, unit, offset)
        return self._extend(self.clean.line_at(offset), rng, unit)

    def _any_line(self, rng: Rng) -> str:
        if self._format == "counts":
            return self.clean.line_by_count(rng.random())
        return self.clean.line(rng.below(self.lines))

    def _extend(self, text: str, rng: Rng, unit: Unit) -> str:
        if unit == "paragraph":
            length = target_length(rng, unit, self.lang, self.rules)
            while len(text) < length:
                text += " " + self._any_line(rng)
        return text

    def _cut(self, rng: Rng, unit: Unit, offset: int) -> str:
        text = self.clean.text
        while (
            text(offset, offset + 1)[0] & 0xC0 == 0x80
        ):  # Back to the first byte of the character.
            offset -= 1
        lang = self.language(text(offset, offset + 40).decode(errors="ignore"))
        length = target_length(rng, unit, lang, self.rules)
        reach = _LONGEST_UTF8 * (margin(length) + 1)
        before, after = (
            part.decode(errors="ignore").replace("\n", gap(lang))
            for part in (text(offset - reach, offset), text(offset, offset + reach))
        )
        return squeeze(cut(before, after, length, lang, rng))

    def warnings(self) -> list[str]:
        summary, found = self.clean.summary, []
        for kind, (count, first) in summary.notes.items():
            lines = f"{count:,} line" + "s" * (count != 1)
            if kind == TABBED:
                found.append(
                    f"read a tab as a space in {lines}, first at {first}; "
                    "for label TAB count, set text.corpus_format=counts"
                )
            elif kind == BLANK:
                found.append(f"skipped {lines.replace(' ', ' blank ')}, first at {first}")
            else:
                found.append(f"skipped {lines}, first at {first}")
        if skipped := sum(
            n for kind, (n, _) in summary.notes.items() if kind not in (BLANK, TABBED)
        ):
            found.append(f"{self._root}: {self.lines:,} of {self.lines + skipped:,} lines are left")
        if self._format == "prose" and (lost := summary.char_counts.keys() - self._chars):
            commonest = max(sorted(lost), key=summary.char_counts.__getitem__)
            found.append(
                f"{self._root}: skipped the text around characters that the fonts or "
                f"text.charset lack ({len(lost):,}), most often {spell(commonest)}"
            )
        if self._strays:
            found.append(
                f"{self._root}: skipped files that are not {' or '.join(_SUFFIXES)} "
                f"({len(self._strays):,}), such as {self._strays[0].name}"
            )
        return found
