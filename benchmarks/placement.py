"""How much text lands on sky, plants, water or people, by held-out photos' own masks."""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from synthgen.trainers.surfaces.data import held_out_forbidden

import synthgen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("surfaces", type=Path, help="the folder that the heads were trained from")
    parser.add_argument("-n", type=int, default=800)
    args = parser.parse_args()
    forbidden = dict(held_out_forbidden(args.surfaces))
    by_name = {path.name: mask for path, mask in forbidden.items()}
    assert len(by_name) == len(forbidden)

    wrong = area = words = 0
    used = set()
    for scene in islice(
        synthgen.stream("scenes", settings={"backgrounds": list(forbidden)}, seed=0), args.n
    ):
        mask, size = by_name[scene.background.file], (scene.width, scene.height)
        seen = cv2.warpAffine(
            mask.astype(np.uint8), scene.background.to_image[:2], size, flags=cv2.INTER_NEAREST
        )
        text = np.zeros_like(seen)
        for word in filter(lambda word: word.text, scene.words):  # not the photo's own
            shape = word.quad if word.polygon is None else word.polygon
            cv2.fillPoly(text, [shape.round().astype(np.int32)], 1)
        wrong, area = wrong + int((seen & text).sum()), area + int(text.sum())
        words += sum(not word.ignore for word in scene.words)
        used.add(scene.background.file)
    print(
        f"{args.n} scenes on {len(used)} of {len(forbidden)} photos: {wrong / area:.2%} of "
        f"the words' area is forbidden; {words / args.n:.1f} legible words a scene"
    )


if __name__ == "__main__":
    main()
