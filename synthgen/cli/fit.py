"""The command that writes a recipe from real crops."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synthgen.cli import options
from synthgen.cli.formats import DataFormat


def fit(
    data: Annotated[list[Path], Argument(help="A few hundred labelled crops, in any format.")],
    out: Annotated[Path, Option("-o", "--out", metavar="RECIPE", help="The .toml file to write.")],
    fonts: options.Fonts = None,
    format: DataFormat = None,
    colours_only: Annotated[
        bool, Option("--colours-only", "--colors-only", help="Fit just a large ink.palette.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace RECIPE.")] = False,
) -> None:
    """Write a recipe that imitates your real crops."""
    from synthgen.fitting.fit import fit as run

    run(data, out, fonts=fonts or (), format=format, colours_only=colours_only, overwrite=overwrite)
    print(f"{out}: written; draw from it with `synthgen words OUT -n 100 --recipe {out}`")
