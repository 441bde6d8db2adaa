"""A report gets passed on, so it names files but not the folders above them."""

import os
import re
from typing import Any

from synthgen.datasets.dataset import Dataset
from synthgen.files import bare_name
from synthgen.recipe.load import PATH_SETTINGS

_MODELS = ("surfaces.depth_model", "surfaces.segmenter")
_MODEL_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def with_names_for_paths(value: Any, key: str = "") -> Any:
    """A stored recipe. Those of 0.2.0 and before hold paths as they were given."""
    if isinstance(value, dict):
        return {k: with_names_for_paths(v, f"{key}.{k}".lstrip(".")) for k, v in value.items()}
    if isinstance(value, list):
        return [with_names_for_paths(item, key) for item in value]
    if isinstance(value, str) and (
        key in PATH_SETTINGS or (key in _MODELS and not _MODEL_ID.fullmatch(value))
    ):
        return value and bare_name(value.replace("\\", "/"))  # It may come from Windows.
    return value


def without_folders(message: str, data: Dataset) -> str:
    """A message about one of its samples, which starts with the path of that or of the set."""
    for path in (data.path.absolute(), data.path.resolve(), data.path):
        message = message.removeprefix(os.path.join(path.parent, ""))  # noqa: PTH118
    return message
