"""The command line. Commands import the library when they run, so that `--help` is quick."""

import io
import logging
import sys
from typing import Annotated

import typer

from synthgen.cli import convert, fit, generate, inspect, models
from synthgen.errors import SynthgenError
from synthgen.version import VERSION

_INTERRUPTED = 130  # typer's exit status after Ctrl-C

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
    fit.fit,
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


def _show_version(asked: bool) -> None:
    if asked:
        print(f"synthgen {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the release and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Windows gives a file or a pipe its own code page, which holds few scripts.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # For loky's tracker, a process that tidies up after a killed run and then complains of it.
    sys.warnoptions.append("ignore:resource_tracker")
    logging.basicConfig(format="warning: %(message)s")
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        app()
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            print("interrupted", file=sys.stderr)
        raise
    except SynthgenError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
