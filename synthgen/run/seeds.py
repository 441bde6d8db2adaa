"""The seed of a run that was given none."""

import os
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synthgen.datasets.store.folder import Store
from synthgen.errors import SynthgenError


def new_seed() -> int:
    """From the system, since scripts seed `random`. Every reader of JSON holds it exactly."""
    return secrets.randbits(48)


def stored_seed(folders: Iterable[Path]) -> int | None:
    """The seed of the first of `folders` that holds a run."""
    for folder in folders:
        with suppress(SynthgenError):  # There may be nothing yet, or another job may be writing it.
            if (seed := Store(folder).header["seed"]) is not None:
                return int(seed)
    return None


def agreed_seed(first_shard: Path) -> int:
    """One new seed for all the jobs that begin a run's shards together.

    It is kept in a shard's folder, so that it leaves with the shards when they are moved.
    """
    note = first_shard / ".seed"
    try:
        first_shard.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=first_shard, prefix=".") as offer:
            print(new_seed(), file=offer, flush=True)
            os.fsync(offer.fileno())
            Path(offer.name).chmod(0o644)
            # A link is whole at once and only one job can make it, even where locks are not shared.
            with suppress(FileExistsError):
                os.link(offer.name, note)
        return int(note.read_text())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", "damaged")
        raise SynthgenError(f"{note}: {reason}; give every shard the same --seed") from error
