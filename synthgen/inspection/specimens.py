"""`synthgen fonts`."""

from collections.abc import Iterable
from pathlib import Path

from synthgen.fontbook.catalogue import Catalogue
from synthgen.fontbook.listing import FontListing
from synthgen.inspection.sheet import font_sheet, save_picture


def list_fonts(
    paths: Iterable[str | Path] = (),
    lang: str | None = None,
    sheet: str | Path | None = None,
    trusted: Iterable[str | Path] = (),
) -> FontListing:
    """What each font can draw and why others are left out, with a specimen `sheet` if asked."""
    catalogue = Catalogue(list(map(Path, paths)), trusted=list(map(Path, trusted)))
    listing = FontListing.of(catalogue, lang)
    if sheet:
        specimens = {face: listing.specimen(face) for face in listing.languages}
        save_picture(font_sheet(listing.catalogue, specimens), Path(sheet))
    return listing
