"""How many crops PP-OCR reads as their label, ignoring case and punctuation.

Needs `rapidocr`. Its misses are drawn on a sheet, to check that none is a wrong label.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

from synthgen.trainers.metrics.texts import fold

import synthgen
from synthgen.inspection.sheet import contact_sheet, save_picture


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", type=Path, help="a folder for the sheets of misses")
    parser.add_argument("-n", type=int, default=500)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    from rapidocr import RapidOCR  # After synthgen, which turns off onnxruntime's telemetry.

    reader = RapidOCR(
        params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )
    misses = []
    for sample in islice(
        synthgen.stream("words", args.recipe, {"text.lang": args.lang}, seed=args.seed), args.n
    ):
        (text,) = reader(sample.encoded, use_det=False, use_cls=False).txts
        if fold(text) != fold(sample.label):
            misses.append(replace(sample, label=f"{sample.label} / {text}"))
    print(f"read {1 - len(misses) / args.n:.1%}; missed {len(misses)}")
    if misses:
        sheet = contact_sheet(misses, scenes=False, boxes=False)
        save_picture(sheet, args.sheets / f"{args.recipe}-{args.lang}.png")


if __name__ == "__main__":
    main()
