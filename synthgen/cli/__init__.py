"""The command line. Commands import the library when they run, so that `--help` is quick."""

import logging
import sys

import typer

from synthgen.cli import convert, generate, inspect, models
from synthgen.errors import SynthgenError

app = typer.Typer(
    help="Training data for scene-text OCR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    generate.words,
    generate.scenes,
    generate.analyze,
    inspect.preview,
    inspect.fonts,
    inspect.recipe,
    convert.check,
    convert.export,
    convert.merge,
    models.train,
    models.score,
    models.read,
    models.bootstrap,
    models.onnx,
):
    app.command()(command)
app.command("eval")(models.evaluate)


def main() -> None:
    logging.basicConfig(format="warning: %(message)s")
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        app()
    except SynthgenError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
