"""The commands that show things."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import synthgen
from synthgen.cli import options
from synthgen.cli.formats import DataFormat


def preview(
    data: Annotated[Path, Argument(help="A data set.")],
    out: Annotated[Path, Option("-o", help="A .png or .jpg sheet, or an .html report.")],
    n: Annotated[
        int | None, Option("-n", help="Samples.  [default: 100 crops or 9 scenes]")
    ] = None,
    boxes: Annotated[bool, Option(help="Words in green, ignored words in red.")] = True,
    real: Annotated[Path | None, Option(help="A set to show beside it in the report.")] = None,
    format: DataFormat = None,
) -> None:
    """Draw samples with their boxes and labels."""
    synthgen.preview(data, out, n, boxes=boxes, real=real, format=format)
    print(out)


def fonts(
    paths: Annotated[
        list[Path] | None, Argument(help="Fonts or folders.  [default: bundled]")
    ] = None,
    lang: Annotated[str | None, Option(help="Only the faces that can write this language.")] = None,
    out: Annotated[Path | None, Option("-o", help="Draw a specimen sheet: .png or .jpg.")] = None,
) -> None:
    """Show what each font can draw, and why one is left out."""
    print(synthgen.list_fonts(paths or (), lang, out))


def recipe(
    name: Annotated[str, Argument(help="A bundled recipe or a TOML file.")] = "default",
    sets: options.Sets = None,
) -> None:
    """Print a recipe as commented TOML."""
    from synthgen.recipe.load import load_recipe
    from synthgen.recipe.printing import to_toml

    # A recipe is UTF-8 in any locale.
    echo(to_toml(load_recipe(name, options.overrides(sets, {}))).encode(), nl=False)
