"""Says what to install when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from synthgen.errors import SynthgenError

Extra = Literal["analyze", "formats", "photos", "ray", "train"]


@contextmanager
def needing(extra: Extra, purpose: str) -> Iterator[None]:
    """Goes round imports: `with needing("formats", "parquet"): import pyarrow`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SynthgenError(
            f'{purpose} needs {error.name}: run pip install ".[{extra}]" from a clone'
        ) from error
