"""The EasyOCR trainer's `labels.csv`. It splits at the first comma, so nothing is quoted."""

from collections.abc import Iterable

from synthgen.datasets.formats.output import Item, Output


def write(items: Iterable[Item], out: Output) -> None:
    with out.open("labels.csv") as listing:
        listing.write(b"filename,words\n")
        for item in items:
            if not item.label or item.label != item.label.strip():
                out.left_out["the label is empty or has white space at an end"] += 1
            elif out.fits_a_line(item):
                listing.write(f"{out.save_image(item, '')},{item.label}\n".encode())
