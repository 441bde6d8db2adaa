"""Libraries that only some formats need."""

from collections.abc import Iterator
from contextlib import contextmanager

from synthgen.errors import SynthgenError


@contextmanager
def formats_extra(purpose: str) -> Iterator[None]:
    """Explains an import that fails."""
    try:
        yield
    except ImportError as error:
        raise SynthgenError(
            f'{purpose} needs {error.name}: run pip install ".[formats]" from a clone'
        ) from error
