"""Cut a font down for the bundle.

    python fonts/subset.py Anton-Regular.ttf fonts/latin/Anton-Regular.woff2 --keep latin

Afterwards add the font to MANIFEST.tsv and run `python -m synthgen.fontbook.index`.
"""

import argparse
import io
from pathlib import Path

import uharfbuzz as hb
from fontTools.ttLib import TTFont
from fontTools.ttLib.woff2 import WOFF2FlavorData

from synthgen.fontbook.scripts import double_byte_characters


def spans(text: str) -> set[int]:
    """Code points written as `20-7E A0`."""
    ends = [part.split("-") for part in text.split()]
    return {code for end in ends for code in range(int(end[0], 16), int(end[-1], 16) + 1)}


def national(encoding: str, first: int, last: int) -> set[int]:
    return set(map(ord, double_byte_characters(encoding, first, last)))


COMMON = spans("20-7E A0-BF D7 F7 200B-200F 2010-2015 2018-2022 2026 2030 2039 203A 20AC 2212")
LATIN = COMMON | spans(
    "C0-17F 1A0 1A1 1AF 1B0 218-21B 2BB 2BC 300-30C 31B 323 326-328 400-45F 490 491 1E9E"
    " 1EA0-1EF9 20A9-20AE 20B1 20B4 20B8-20BA 20BD 2116 2122 2190-2193"
)
CJK = COMMON | spans(
    "2025 203B 20A9 2103 2116 2190-2193 25CB 2605 2606 3000-301F 30FB FF01-FF5E FFE0-FFE6"
)
CHARACTERS = {
    "latin": LATIN,
    "zh": CJK | national("gb2312", 0xA1A1, 0xF7FE),
    "zh-Hant": CJK | national("big5", 0xA140, 0xC67E),
    "ja": CJK | spans("3041-30FF") | national("euc_jp", 0xB0A1, 0xCFD3),
    "ko": CJK | spans("3131-3163") | national("euc_kr", 0xB0A1, 0xC8FE),
    "arabic": COMMON | spans("60C 61B 61F 621-655 660-671 67E 686 698 6A4 6A9 6AF 6C0 6CC 6F0-6F9"),
    "hebrew": COMMON | spans("5B0-5F4 20AA"),
    "devanagari": COMMON | spans("900-97F 20B9"),
    "bengali": COMMON | spans("964 965 980-9FF 20B9"),
    "thai": COMMON | spans("E01-E5B"),
}
# Family, unique, full, PostScript, typographic family, WWS family and variation prefix.
FAMILY_NAME_IDS = (1, 3, 4, 6, 16, 21, 25)


def tag(name: str) -> int:
    return int.from_bytes(name.encode())


def cut(face: hb.Face, keep: str, also: str, without: str) -> TTFont:
    plan = hb.SubsetInput()
    plan.unicode_set.update((CHARACTERS[keep] | set(map(ord, also))) - set(map(ord, without)))
    # Brotli packs flat charstrings better than subroutines.
    plan.flags = (
        hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE | hb.SubsetFlags.NOTDEF_OUTLINE
    )
    plan.name_id_set.update({7, 13, 14, 16, 17})  # trademark, licence and family
    if CHARACTERS[keep] >= CJK:
        # A face serves one region, so the other regions' forms can go.
        plan.layout_feature_tag_set.discard(tag("locl"))
    data = hb.subset(face, plan).blob.data
    return TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)


def rename(font: TTFont, family: str) -> None:
    names = font["name"]
    postscript = f"{family}-{names.getBestSubFamilyName()}".replace(" ", "")
    for record in names.names:
        if record.nameID in FAMILY_NAME_IDS:
            record.string = postscript if record.nameID in (3, 4, 6) else family
    if "fvar" in font:
        for instance in font["fvar"].instances:
            if instance.postscriptNameID != 0xFFFF:
                names.removeNames(nameID=instance.postscriptNameID)
                instance.postscriptNameID = 0xFFFF
    if "CFF " in font:
        cff = font["CFF "].cff
        cff[0].FullName, cff[0].FamilyName = postscript, family
        cff.fontNames = [postscript]


def save(font: TTFont, target: Path) -> None:
    font.flavor = "woff2"
    # Undoing the glyf transform takes seconds in Python; without it, unpacking is only Brotli.
    font.flavorData = WOFF2FlavorData(transformedTables=())
    font.save(target)


def main() -> None:
    parser = argparse.ArgumentParser(description="Cut a font down for the bundle.")
    parser.add_argument("source", type=Path, help="a TTF, OTF or TTC file")
    parser.add_argument("target", type=Path, help="the WOFF2 file to write")
    parser.add_argument("--keep", choices=CHARACTERS, required=True)
    parser.add_argument("--also", type=Path, help="a UTF-8 file of further characters to keep")
    parser.add_argument("--without", default="", help="characters that the font draws wrongly")
    parser.add_argument("--index", type=int, default=0, help="which face of a collection")
    parser.add_argument("--rename", help="a new family name, where the licence reserves the old")
    arguments = parser.parse_args()
    face = hb.Face(hb.Blob.from_file_path(arguments.source), arguments.index)
    also = arguments.also.read_text("utf-8") if arguments.also else ""
    font = cut(face, arguments.keep, also, arguments.without)
    if arguments.rename:
        rename(font, arguments.rename)
    save(font, arguments.target)


if __name__ == "__main__":
    main()
