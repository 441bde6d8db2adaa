"""`synthgen bootstrap`: character boxes for a data set that has only word boxes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from synthgen.datasets.reading import open_data
from synthgen.datasets.writing import write_lmdb
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.sample import Char, Kind, Sample, Word

from ..detect.base.config import FLOOR_SHARE
from ..evaluation import with_progress
from ..recognise.reading_order import places
from ..registry import load_model
from .choosing import Candidates, choose
from .model import WordSup

_LEAST_SCORE = 0.6


def bootstrap(
    model: str | Path,
    data: str | Path,
    out: str | Path,
    device: str = "auto",
    format: str | None = None,
) -> Counter[str]:
    """Copies `data` to a new LMDB with the model's character boxes; counts the words' fates."""
    network, dataset = load_model(model, device), open_data(Path(data), format=format)
    if not isinstance(network, WordSup):
        raise SynthgenError(f"{model}: not a wordsup model")
    fates: Counter[str] = Counter()
    least = network.config.candidate

    def labelled() -> Iterator[Sample]:
        for sample in with_progress(dataset):
            (seen,) = network.detect([sample.image], dataset.kind, (), least, FLOOR_SHARE * least)
            found = Candidates.of(seen)
            found = found._replace(
                quads=found.quads.clip(0, (sample.width, sample.height)).round(1)
            )
            yield replace(
                sample, words=[_boxed(word, found, fates) for word in _words(sample, dataset.kind)]
            )

    write_lmdb(labelled(), Path(out), dataset.kind)
    return fates


def _words(sample: Sample, kind: Kind) -> list[Word]:
    whole = Word(sample.label, corners((0, 0, sample.width, sample.height)))
    return sample.words or ([whole] if kind == "words" else [])


def _boxed(word: Word, found: Candidates, fates: Counter[str]) -> Word:
    """Boxes are given only where they agree in number with the transcription, if there is one."""
    if word.ignore or word.chars:
        fates["left as they were: ignored, or boxed already"] += 1
        return word
    members, score = choose(found, word.quad)
    shown = places(word.text)
    if score < _LEAST_SCORE:
        fates["given none: the characters found do not fill the box"] += 1
        return word
    if word.text and len(members) != len(shown):
        fates["given none: more or fewer characters found than the text has"] += 1
        return word
    fates["given character boxes"] += 1
    if not word.text:
        return replace(word, chars=[Char("", found.quads[number]) for number in members])
    return replace(word, chars=[Char(c.text, found.quads[members[place]]) for c, place in shown])
