"""The methods, and loading a trained one."""

from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

from synthgen.errors import SynthgenError
from synthgen.surfaces.hub import choose_device

from . import detect, recognise
from .engine.devices import warn_of_an_unusable_gpu
from .engine.model import Model, read_tensors
from .engine.run_folder import BEST, LAST

PRETRAINED = Path(__file__).parent / "pretrained"
METHODS = {
    method: (package.__name__, place)
    for package in (recognise, detect)
    for method, place in package.METHODS.items()
}


def model_class(method: str) -> type[Model]:
    if method not in METHODS:
        raise SynthgenError(f"{method}: no such method ({', '.join(METHODS)})")
    package, place = METHODS[method]
    module, name = place.split(":")
    found: type[Model] = getattr(import_module(module, package), name)
    return found


def load_model(name: str | Path, device: str = "cpu") -> Model:
    """From a run folder (its best weights), a .safetensors file, or the name of a bundled model."""
    path = Path(name)
    bundled = {file.stem: file for file in sorted(PRETRAINED.glob("*.safetensors"))}
    choices = [path, path / BEST, path / LAST, *([bundled[name]] if name in bundled else [])]
    file = next((choice for choice in choices if choice.is_file()), None)
    if file is None:
        raise SynthgenError(f"{name}: not a run folder or a bundled model ({', '.join(bundled)})")
    tensors, about = read_tensors(file)
    try:
        architecture = model_class(about["method"])
        model = architecture(type(architecture.presets["small"])(**about["config"]))
        model.load_state_dict({key: tensors[key] for key in model.state_dict()})
    except (ValidationError, KeyError, TypeError, RuntimeError) as error:
        raise SynthgenError(f"{file}: its weights do not fit its own description") from error
    if device == "auto":
        warn_of_an_unusable_gpu()
    return model.to(choose_device(device)).eval()
