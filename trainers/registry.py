"""The methods, and loading a trained one."""

from pathlib import Path

from pydantic import ValidationError

from synthgen.errors import SynthgenError

from .crnn.model import Crnn
from .east.model import East
from .model import Model, read_tensors
from .run_folder import BEST, LAST
from .wordsup.model import WordSup

PRETRAINED = Path(__file__).parent / "pretrained"
_CLASSES: dict[str, type[Model]] = {model.method: model for model in (Crnn, East, WordSup)}


def model_class(method: str) -> type[Model]:
    if method not in _CLASSES:
        raise SynthgenError(f"{method}: no such method ({', '.join(_CLASSES)})")
    return _CLASSES[method]


def load_model(name: str | Path) -> Model:
    """From a run folder (its best weights), a .safetensors file, or the name of a bundled model."""
    path = Path(name)
    bundled = {file.stem: file for file in sorted(PRETRAINED.glob("*.safetensors"))}
    choices = [path, path / BEST, path / LAST, *([bundled[name]] if name in bundled else [])]
    file = next((choice for choice in choices if choice.is_file()), None)
    if file is None:
        raise SynthgenError(f"{name}: not a run folder or a bundled model ({', '.join(bundled)})")
    tensors, about = read_tensors(file)
    architecture = model_class(about["method"])
    try:
        model = architecture(type(architecture.presets["small"])(**about["config"]))
        model.load_state_dict({key: tensors[key] for key in model.state_dict()})
    except (ValidationError, KeyError, RuntimeError) as error:
        raise SynthgenError(f"{file}: its weights do not fit its own description") from error
    return model.eval()
