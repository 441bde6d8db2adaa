"""How much of the text in photos the analysis finds, and how much of each photo it ignores.

A folder with ICDAR's `gt_NAME.txt` files gives the share of legible words covered.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import shapely

from synthgen.photos import find_photos, load_photo
from synthgen.surfaces.existing_text import find_texts
from synthgen.surfaces.ppocr import PPOCR

COVERED = 0.8  # of a word's area


def legible_words(photo):
    truth = photo.path.with_name(f"gt_{photo.path.stem}.txt")
    lines = truth.read_text("utf-8-sig").splitlines() if truth.exists() else []
    rows = [line.split(",", 8) for line in lines if line.strip()]
    quads = [np.array(row[:8], float).reshape(4, 2) / photo.size for row in rows if row[8] != "###"]
    return [shapely.MultiPoint(quad.clip(0, 1)).convex_hull for quad in quads]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    folders = parser.parse_args().folders
    ocr = PPOCR(threads=1)
    for folder in folders:
        # The first of every three photos was used to choose the thresholds.
        photos = [photo for number, photo in enumerate(find_photos([folder])) if number % 3]
        shares, areas, seconds = [], [], []
        for photo in photos:
            image = load_photo(photo)
            start = time.process_time()
            texts = find_texts(image, ocr)
            seconds.append(time.process_time() - start)
            ignored = shapely.union_all(shapely.make_valid(shapely.polygons(texts)))
            shares += [(word & ignored).area / word.area for word in legible_words(photo)]
            areas.append(ignored.area)
        print(
            f"{folder.name}: {len(photos)} photos, {np.mean(areas):.2%} of their area ignored, "
            f"{np.mean(seconds):.2f} CPU-seconds each (at most {max(seconds):.2f})"
        )
        if shares:
            print(f"  {np.mean(np.array(shares) >= COVERED):.1%} of {len(shares)} words covered")


if __name__ == "__main__":
    main()
