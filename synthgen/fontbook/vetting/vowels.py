"""Whether a font puts the vowel signs of Indic and South-East Asian scripts where they belong."""

from collections import defaultdict
from collections.abc import Iterator, Set

import regex
import uharfbuzz as hb

from synthgen.fontbook.scripts import script_name, script_of
from synthgen.fontbook.vetting.trials import shape

_CONSONANT = regex.compile(r"\p{InSC=Consonant}")
_BEFORE = regex.compile(r"(?V1)[\p{Mc}&&\p{InSC=Vowel_Dependent}&&\p{InPC=Left}]")
_AFTER = regex.compile(r"(?V1)[\p{Mc}&&\p{InSC=Vowel_Dependent}&&\p{InPC=Right}]")
_OVERHANG = 0.15  # ems


def misplaced_vowels(font: hb.Font, characters: Set[str]) -> Iterator[tuple[str, set[str]]]:
    """A note, and all the script's characters, for each script whose first such sign is wrong."""
    by_script = defaultdict(list)
    for char in sorted(characters):
        by_script[script_of(char)].append(char)
    for script, members in by_script.items():
        text = "".join(members)
        if not (consonant := _CONSONANT.search(text)):
            continue
        before, after = _BEFORE.search(text), _AFTER.search(text)
        if before and not _goes_first(font, consonant[0], before[0]):
            yield f"{script_name(script)} vowels on the wrong side", set(members)
        elif after and _covers_the_next(font, consonant[0], after[0]):
            yield f"{script_name(script)} vowels over the next letter", set(members)


def _goes_first(font: hb.Font, consonant: str, vowel: str) -> bool:
    trial = shape(font, consonant + vowel)
    return (
        len(trial.glyphs) == 1
        or trial.glyphs[0] != font.get_nominal_glyph(ord(consonant))
        or trial.origins[0][0] > trial.origins[1][0]
    )


def _covers_the_next(font: hb.Font, consonant: str, vowel: str) -> bool:
    def overhang(text: str) -> int:
        trial = shape(font, text)
        inks = zip(trial.origins, map(font.get_glyph_extents, trial.glyphs), strict=True)
        rights = [x + ink.x_bearing + ink.width for (x, _), ink in inks if ink]
        return int(max(rights, default=0)) - trial.advance

    return bool(overhang(consonant + vowel) - overhang(consonant) > _OVERHANG * font.face.upem)
