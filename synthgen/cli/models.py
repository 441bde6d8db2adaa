"""The commands that train, score and run models."""

import json
import os
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from synthgen.cli import options
from synthgen.cli.formats import DataFormat
from synthgen.extras import needing

if TYPE_CHECKING:
    from synthgen.trainers.engine.model import Prediction

_METHODS = (
    "A recogniser: crnn or rare. A detector: east, db, textsnake, pixellink, seglink, ctpn or "
    "textboxes. Or srpn (a first stage), fots (finds and reads) or wordsup (characters)."
)
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ModelName = Annotated[str, Argument(metavar="MODEL", help="A run folder, or crnn or east.")]
Protocol = Annotated[str, Option(help="How boxes are matched: iou, deteval or msra.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
FirstStage = Annotated[
    str | None, Option(metavar="MODEL", help="Search only where this srpn run proposes.")
]
Lexicon = Annotated[Path | None, Option(help="Read only the words of this file, one on each line.")]


def train(
    method: Annotated[str, Argument(help=_METHODS)],
    data: Annotated[list[str], Argument(help="Data sets, or recipes to stream live.")],
    out: Annotated[Path, Option(metavar="RUN", help="The folder to write, or to resume.")],
    val: Annotated[
        list[Path] | None, Option(help="A set to validate on; each is scored apart.")
    ] = None,
    weight: Annotated[
        list[float] | None, Option(help="One for each DATA.  [default: equal]")
    ] = None,
    preset: Annotated[str | None, Option(help="[default: small on a CPU, paper on a GPU]")] = None,
    sets: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="model.KEY, or a setting of a streamed recipe."),
    ] = None,
    steps: Annotated[int | None, Option(help="Fit the schedule to this many steps.")] = None,
    minutes: Annotated[float | None, Option(help="Or to this long.  [default: 60]")] = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="Fine-tune this model.")] = None,
    device: Device = "auto",
    devices: Annotated[int | None, Option(help="GPUs or processes on each machine.")] = None,
    nodes: Annotated[int, Option(help="Machines.")] = 1,
    workers: Annotated[int | None, Option(help="Loader processes for each device.")] = None,
    seed: int = 0,
    format: DataFormat = None,
) -> None:
    """Train a recogniser or a detector."""
    with needing("train", "train"):
        from synthgen.trainers.train import train as run

        tally = run(
            method,
            data,
            out,
            val=val or (),
            weights=weight or (),
            preset=preset,
            settings=options.overrides(sets, {}),
            steps=steps,
            minutes=minutes,
            init=init,
            device=device,
            devices=devices,
            nodes=nodes,
            workers=workers,
            seed=seed,
            format=format,
        )
    if tally:
        print(f"{out}: {tally}")


def evaluate(
    model: ModelName,
    data: Annotated[Path, Argument(help="A labelled data set.")],
    protocol: Protocol = "iou",
    lexicon: Lexicon = None,
    reader: Annotated[
        str | None, Option(metavar="MODEL", help="Score end to end, with this recogniser.")
    ] = None,
    first_stage: FirstStage = None,
    device: Device = "auto",
    as_json: Json = False,
    format: DataFormat = None,
) -> None:
    """Score a model on a data set."""
    _use_huge_pages()
    with needing("train", "eval"):
        from synthgen.trainers.evaluation import evaluate as run

    _show(
        run(
            model,
            data,
            protocol=protocol,
            lexicon=lexicon,
            reader=reader,
            first_stage=first_stage,
            device=device,
            format=format,
        ),
        as_json,
    )


def score(
    truth: Annotated[Path, Argument(help="Scenes in any format, or just ICDAR's gt_*.txt files.")],
    predictions: Annotated[Path, Argument(help="A folder or zip of res_*.txt files.")],
    protocol: Protocol = "iou",
    end_to_end: Annotated[bool, Option("--end-to-end", help="The text has to match too.")] = False,
    as_json: Json = False,
    format: DataFormat = None,
) -> None:
    """Score a detector's result files."""
    from synthgen.trainers.scoring import score as run

    _show(run(truth, predictions, protocol, end_to_end, format), as_json)


def read(
    images: Annotated[list[Path], Argument(help="Photos or folders.")],
    detector: Annotated[str, Option(metavar="MODEL")] = "east",
    recogniser: Annotated[
        str | None,
        Option(
            "--recogniser",
            "--recognizer",
            metavar="MODEL",
            help="[default: crnn, unless the detector reads]",
        ),
    ] = None,
    first_stage: FirstStage = None,
    lexicon: Lexicon = None,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Draw the results here.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Find and read the text in photos: a row for each line, then its words' confidences."""
    _use_huge_pages()
    with needing("train", "read"):
        from synthgen.trainers.reader import Reader

    results = Reader(
        detector, recogniser, lexicon=lexicon, first_stage=first_stage, device=device
    ).read_files(images, pictures)
    if as_json:
        table = [
            {"image": path, "words": list(map(_described, words))}
            for path, words in results.items()
        ]
        print(json.dumps(table, ensure_ascii=False))
        return
    for path, words in results.items():
        lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
        for line in lines or [[]]:
            confidences = " ".join(f"{word.confidence:.2f}" for word in line)
            print(f"{path}: {' '.join(word.text for word in line)}\t{confidences}".rstrip())


def _described(word: "Prediction") -> dict[str, object]:
    curve = {} if word.polygon is None else {"polygon": word.polygon.tolist()}
    about = {"line": word.line, "confidence": round(word.confidence, 4)}
    return {"text": word.text, "quad": word.quad.tolist(), **curve, **about}


def bootstrap(
    model: Annotated[str, Argument(help="A wordsup run.")],
    data: Annotated[Path, Argument(help="A data set with word boxes, or of word crops.")],
    out: Annotated[Path, Argument(help="The new LMDB folder.")],
    device: Device = "auto",
    format: DataFormat = None,
) -> None:
    """Copy a data set, adding character boxes to its words."""
    _use_huge_pages()
    with needing("train", "bootstrap"):
        from synthgen.trainers.wordsup.labelling import bootstrap as run

    for fate, count in run(model, data, out, device, format).most_common():
        print(f"{count:>10,} words {fate}")


def onnx(model: ModelName, out: Annotated[Path, Option("-o", help="The .onnx file.")]) -> None:
    """Export a model to ONNX, and check it in onnxruntime."""
    with needing("train", "onnx"):
        from synthgen.trainers.to_onnx import export_onnx

    print(f"{out}: agrees with torch to {export_onnx(model, out):.1g}")


def _use_huge_pages() -> None:
    """Before torch loads. Without them, a detector spends a fifth of its time on page faults."""
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def _show(scores: Mapping[str, float], as_json: bool) -> None:
    lines = (f"{name:16}{round(value, 4)}" for name, value in scores.items())
    print(json.dumps(scores) if as_json else "\n".join(lines))
