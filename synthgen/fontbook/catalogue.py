"""The faces that a run may use, and choosing one that draws a given text."""

import logging
import os
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import regex

from synthgen.errors import SynthgenError
from synthgen.files import bundled, digest, find_files, legible
from synthgen.fontbook.coverage import Coverage, mask_of
from synthgen.fontbook.faces import SUFFIXES, Face, open_face
from synthgen.fontbook.index import records
from synthgen.fontbook.scripts import EUROPEAN, languages_drawn, script_of_language
from synthgen.fontbook.vetting.pitfalls import CAPITALS, PITFALLS, has_unfollowed_capital
from synthgen.fontbook.vetting.probe import INVISIBLE, SELECTOR, FaceRecord
from synthgen.recipe.faces import BUNDLED, FaceStyle
from synthgen.rng import Rng

__all__ = ["Alphabet", "Catalogue", "Face", "open_face"]

# Files that come with fonts as a matter of course.
_PAPERWORK = regex.compile(
    r"(?i)licen[cs]e|copy(ing|right)|readme|fontlog|^(ofl|ufl|manifest|metadata|description)\b"
)
_SELECTOR, _VARIANT = re.compile(SELECTOR), re.compile(f"(?s)(.)({SELECTOR})")
# Has letters, and all of them Latin, Cyrillic or Greek.
_EUROPEAN_TEXT = regex.compile(r"\P{L}*+(?:[\p{Latin}\p{Cyrillic}\p{Greek}]++\P{L}*+)++")
# Whose Han forms are the next best thing.
_SECOND_CHOICE = {"Hans": "Hant", "Hant": "Hans", "Jpan": "Hant", "Kore": "Hant"}
_GROUPED_FACES = 500_000  # at most, over all the cached groupings
_NOT_A_FONT = "not TTF, OTF, TTC or WOFF"
_MOST_WARNINGS = 10


class Alphabet(frozenset[str]):
    """Every character that some face draws, with the spaces and those that need no glyph."""

    fingerprint: str
    one_face_draws: Callable[[str], object]


class Catalogue:
    """The fonts under `paths`, or the bundled ones. Sets of faces are bit masks over `faces`.

    A weight in `styles` multiplies the chance of each family of that class. The others have 1.
    The fonts under `trusted` are used too, and what their characters look like is not judged.
    """

    def __init__(
        self,
        paths: Sequence[Path] = (),
        styles: Mapping[FaceStyle, float] | None = None,
        trusted: Sequence[Path] = (),
    ) -> None:
        roots = [*paths, *trusted] or [Path(BUNDLED)]
        files, self.strays = _find_fonts(roots)
        vouched = _find_fonts(trusted)[0]
        examined = list(zip(vouched, records(vouched, trusted=True), strict=True))
        contents = {record["content"] for _, record in examined}
        files = sorted(set(files) - set(vouched))
        examined += [
            (path, record)
            for path, record in zip(files, records(files), strict=True)
            if not record["content"] or record["content"] not in contents
        ]
        self.left_out: list[tuple[Path, str]] = []
        found: dict[tuple[str, int], tuple[Face, list[int]]] = {}
        for path, record in examined:
            if record["faults"]:
                self.left_out.append((path, "; ".join(record["faults"])))
            for entry in record["faces"]:
                face = _face(path, record["content"], entry)
                found.setdefault((face.content, face.index), (face, entry["runs"]))
        if not found:
            raise SynthgenError(_why_no_font(roots, self.left_out, self.strays))
        # Ordered by contents alone, so that moving or renaming files changes no sample.
        order = sorted(found, key=lambda key: (found[key][0].family, found[key][0].name, key))
        self.faces = [found[key][0] for key in order]
        self.fingerprint = digest(order, *sorted(contents))
        self._coverage = Coverage([found[key][1] for key in order], always=INVISIBLE)
        self._numbers = {face: number for number, face in enumerate(self.faces)}
        self._made_for: dict[str, int] = defaultdict(int)
        for face, number in self._numbers.items():
            for script in face.scripts:
                self._made_for[script] |= 1 << number
        self._weights = [(styles or {}).get(face.style, 1.0) for face in self.faces]
        self._wanted = mask_of([weight > 0 for weight in self._weights])
        self._pitfalls = [
            (prone, pattern.search)
            for note, pattern in PITFALLS.items()
            if (prone := mask_of([note in face.notes for face in self.faces]))
        ]
        self._sets_capitals = mask_of([CAPITALS not in face.notes for face in self.faces])
        self._with_variant = cache(self._find_variant)
        self._families = lru_cache(maxsize=_GROUPED_FACES // len(self.faces))(self._candidates)

    @cached_property
    def alphabet(self) -> Alphabet:
        alphabet = Alphabet(self._coverage.of_any_face() | INVISIBLE)
        alphabet.fingerprint, alphabet.one_face_draws = self.fingerprint, self._able
        return alphabet

    def can_draw(self, face: Face, text: str) -> bool:
        return bool(self._able(text) >> self._numbers[face] & 1)

    def pick(self, rng: Rng, text: str, lang: str) -> Face | None:
        """A face that draws all of `text` and, if possible, was made for it."""
        able = self._able(text)
        if not able:
            return None
        european = lang == "en" or _EUROPEAN_TEXT.fullmatch(text)
        families, totals = self._families(able, "en" if european else lang)
        return rng.pick(families[bisect(totals, rng.random() * totals[-1])])

    def characters(self, face: Face) -> frozenset[str]:
        return self._coverage.of_face(self._numbers[face])

    def languages(self, face: Face) -> list[str]:
        """The bundled languages that `face` can write, if only in capitals."""
        return languages_drawn(self.characters(face))

    def report(self) -> None:
        warnings = [f"{path}: left out: {reason}" for path, reason in self.left_out]
        if len(warnings) > _MOST_WARNINGS:
            warnings = [f"{warnings[0]}; `synthgen fonts` names {len(warnings) - 1:,} more"]
        for warning in filter(None, [*warnings, self.about_strays()]):
            logging.getLogger("synthgen").warning("%s", warning)

    def about_strays(self) -> str:
        if not self.strays:
            return ""
        more = f", and {len(self.strays) - 1:,} more" if len(self.strays) > 1 else ""
        return f"{legible(self.strays[0])}{more}: {_NOT_A_FONT}"

    def _able(self, text: str) -> int:
        able = self._coverage.faces_drawing(text)
        if has_unfollowed_capital(text):
            able &= self._sets_capitals
        if text.isascii():
            return able
        for prone, found_in in self._pitfalls:
            if able & prone and found_in(text):
                able &= ~prone
        if _SELECTOR.search(text):
            for base, selector in _VARIANT.findall(text):
                able &= self._with_variant(base, selector)
        return able

    def _find_variant(self, base: str, selector: str) -> int:
        """The faces that have the form of `base` which `selector` asks for."""
        able = self._coverage.faces_drawing(base)
        return mask_of(
            [
                bool(able >> number & 1)
                and ord(base) in open_face(face).variation_unicodes(ord(selector))
                for number, face in enumerate(self.faces)
            ]
        )

    def _candidates(self, able: int, lang: str) -> tuple[list[list[Face]], list[float]]:
        """The families that suit `lang` best, and the running total of their weights."""
        able = able & self._wanted or able
        script = script_of_language(lang)
        suited = (self._made_for[s] for s in (script, _SECOND_CHOICE.get(script, script), EUROPEAN))
        mask = next((able & faces for faces in suited if able & faces), able)
        bits = np.frombuffer(mask.to_bytes(len(self.faces) // 8 + 1, "little"), np.uint8)
        families, weights = defaultdict(list), {}
        for number in np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist():
            face = self.faces[number]
            families[face.family, face.style].append(face)
            # A weight of 0 gets here only when all of them are.
            weights[face.family, face.style] = self._weights[number] or 1.0
        return list(families.values()), list(accumulate(weights.values()))


def _find_fonts(roots: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The font files, and the other files that one would not expect among them."""
    fonts: list[Path] = []
    strays: list[Path] = []
    for root in roots:
        if root == Path(BUNDLED) and os.path.lexists(root):
            raise SynthgenError(
                f"{root}: names the bundled fonts, and is in this folder too; "
                "rename it, or give its full path"
            )
        folder = bundled("fonts") if root == Path(BUNDLED) else root
        wanted, others = find_files(folder, SUFFIXES)
        fonts += wanted
        if not folder.resolve().is_relative_to(bundled("fonts").resolve()):
            strays += [path for path in others if not _PAPERWORK.search(path.name)]
    return list(dict.fromkeys(fonts)), list(dict.fromkeys(strays))


def _face(path: Path, content: str, record: FaceRecord) -> Face:
    return Face(
        name=record["name"],
        family=record["family"],
        path=path,
        index=record["index"],
        content=content,
        weight=record["weight"],
        italic=record["italic"],
        axes=tuple((tag, low, default, high) for tag, low, default, high in record["axes"]),
        scripts=tuple(record["scripts"]),
        notes=tuple(record["notes"]),
        style=record["style"],
    )


def _why_no_font(
    roots: Sequence[Path], left_out: Sequence[tuple[Path, str]], strays: Sequence[Path]
) -> str:
    where = ", ".join(map(str, roots))
    if not (left_out := left_out or [(path, _NOT_A_FONT) for path in strays]):
        return f"{where}: no font files"
    path, reason = left_out[-1]
    more = f"; {len(left_out) - 1} more left out" if len(left_out) > 1 else ""
    return f"{where}: no usable font ({path.name}: {reason}{more})"
