"""Options that several commands share, and how they become settings of a recipe."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from synthgen.errors import SynthgenError

Out = Annotated[Path, Argument(help="The LMDB folder to write, resume or extend.")]
Count = Annotated[int, Option("-n", help="How many samples OUT should hold.")]
Lang = Annotated[list[str] | None, Option(help="Languages, such as zh, en,zh or en:3,zh:1.")]
Fonts = Annotated[list[Path] | None, Option(help="A font or a folder; 'bundled' names ours.")]
Corpus = Annotated[list[Path] | None, Option(help="A text file or a folder: a label on each line.")]
Encoding = Annotated[str | None, Option(help="The corpus's encoding, such as gb18030.")]
Backgrounds = Annotated[list[Path] | None, Option(help="A photo or a folder.")]
RecipeName = Annotated[str, Option(metavar="NAME|FILE", help="A bundled recipe or a TOML file.")]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `synthgen recipe` lists them."),
]
Masks = Annotated[bool, Option("--masks", help="Store a mask of the text's pixels too.")]
Seed = Annotated[
    int | None,
    Option(help="The same seed gives the same samples.  [default: OUT's own, or a new one]"),
]
Workers = Annotated[int | None, Option(help="Processes to draw with.  [default: all cores]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the data set in OUT.")]
Shard = Annotated[str | None, Option(metavar="I/N", help="Write only part I of N, from 0.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Write shards on this Ray cluster.")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")]
DepthModel = Annotated[str | None, Option(metavar="ID|DIR", help="A transformers depth model.")]
Segmenter = Annotated[str | None, Option(metavar="ID|DIR", help="A transformers segmenter.")]
DepthMaps = Annotated[
    str | None, Option(metavar="DIR", help="Your own depth, in place of a model.")
]
ClassMasks = Annotated[
    str | None, Option(metavar="DIR", help="Your own classes, in place of a model.")
]


def overrides(sets: list[str] | None, flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, then each --set."""
    from synthgen.recipe.load import parse_override

    given = {key: value for key, value in flags.items() if value}
    return given | dict(map(parse_override, sets or ()))


def part(shard: Shard) -> tuple[int, int] | None:
    if shard is None:
        return None
    if match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard):
        return int(match[1]), int(match[2])
    raise SynthgenError(f"--shard {shard}: should be I/N, such as 0/8")


def asset_flags(
    lang: Lang,
    fonts: Fonts,
    corpus: Corpus,
    encoding: Encoding,
    backgrounds: Backgrounds,
    masks: Masks,
) -> dict[str, Any]:
    return {
        "text.lang": lang,
        "fonts": fonts,
        "text.corpus": corpus,
        "text.encoding": encoding,
        "backgrounds": backgrounds,
        "masks": masks,
    }


def surface_flags(
    device: Device,
    depth_model: DepthModel,
    segmenter: Segmenter,
    depth_maps: DepthMaps,
    class_masks: ClassMasks,
) -> dict[str, Any]:
    return {
        "surfaces.device": device,
        "surfaces.depth_model": depth_model,
        "surfaces.segmenter": segmenter,
        "surfaces.depth_maps": depth_maps,
        "surfaces.masks": class_masks,
    }
