"""The commands that check, join and convert data sets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option, echo

from synthgen.cli.formats import READ, WRITTEN, DataFormat

if TYPE_CHECKING:
    from synthgen.datasets.multiline import Multiline

Data = Annotated[Path, Argument(help="A data set, ours or foreign.")]
NewFolder = Annotated[Path, Argument(help="A new or empty folder.")]


def export(
    data: Data,
    out: NewFolder,
    format: Annotated[str, Option("--format", metavar="NAME", help=f"One of {WRITTEN}.")],
    val: Annotated[
        float | None, Option(metavar="SHARE", help="Set this share aside for validation, as 0.1.")
    ] = None,
    crops: Annotated[bool, Option("--crops", help="Cut upright words out of scenes.")] = False,
    margin: Annotated[float, Option(help="Round each crop, as a share of its height.")] = 0.0,
    lines: Annotated[bool, Option("--lines", help="Label whole lines in place of words.")] = False,
    visual_order: Annotated[
        bool, Option("--visual-order", help="Write right-to-left labels as they are seen.")
    ] = False,
    turn_tall: Annotated[
        bool, Option("--turn-tall", help="Lay vertical crops on their side, as PaddleOCR does.")
    ] = False,
    polygons: Annotated[
        bool, Option("--polygons", help="In icdar, give curved words their outlines.")
    ] = False,
    multiline: Annotated[
        str | None,
        Option(
            metavar="join|space|split",
            help="For a crop of several lines: run its label together, with nothing or with "
            "spaces, or cut out each line.",
        ),
    ] = None,
    from_format: Annotated[str | None, Option("--from", metavar="NAME", help=READ)] = None,
) -> None:
    """Write a data set in another program's format."""
    from synthgen.datasets import exporting

    print(
        exporting.export(
            data,
            out,
            format,
            val=val,
            crops=crops,
            margin=margin,
            lines=lines,
            visual_order=visual_order,
            turn_tall=turn_tall,
            polygons=polygons,
            multiline=cast("Multiline | None", multiline),
            from_format=from_format,
        )
    )


def check(
    data: Data,
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    charset: Annotated[
        str, Option(help="Compare the labels with alnum, ascii, gb2312, big5 or these characters.")
    ] = "",
    charset_file: Annotated[
        Path | None, Option(metavar="FILE", help="Compare the labels with this file's characters.")
    ] = None,
    decode: Annotated[bool, Option(help="Decode every image of a synthgen data set.")] = True,
    format: DataFormat = None,
) -> None:
    """Look for faults in a data set, and count its characters. Exits with 1 on a fault."""
    from synthgen.inspection import checking

    result = checking.check(
        data, charset=charset, charset_file=charset_file or "", decode_images=decode, format=format
    )
    echo(result.to_json().encode() if json else result)  # JSON is UTF-8 in any locale.
    raise Exit(0 if result.ok else 1)


def merge(
    shards: Annotated[Path, Argument(help="A folder of shard-* folders.")], out: NewFolder
) -> None:
    """Join the shards of one run into one data set."""
    from synthgen.datasets.store import merging

    print(f"{out}: {merging.merge(shards, out):,} samples")
