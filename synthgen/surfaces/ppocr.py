"""PP-OCR's detector and recogniser, run straight from the ONNX files in the `rapidocr` wheel."""

from collections.abc import Collection
from importlib import resources
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.surfaces.analysis import Floats
from synthgen.surfaces.camera import map_size, size_of

SMALLEST_SIDE = 640  # a smaller photo is enlarged, as it is in a scene
STRIDE = 32
LINE_HEIGHT, LINE_WIDTHS = 48, (32, 320)
# ImageNet's, which the detector was trained to see applied to BGR.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def model_files() -> list[Path]:
    """The detector's and the recogniser's."""
    folder = Path(str(resources.files("rapidocr")), "models")
    return [folder / f"PP-OCRv6_{part}_small.onnx" for part in ("det", "rec")]


def choose_providers(device: str, available: Collection[str]) -> list[Any]:
    """CUDA first, if that is the device and this build of onnxruntime has it."""
    kind, _, number = device.partition(":")
    if kind != "cuda" or "CUDAExecutionProvider" not in available:
        return ["CPUExecutionProvider"]
    # By default cuDNN times every algorithm on each new shape, and nearly every input has one.
    options = {"device_id": number or "0", "cudnn_conv_algo_search": "HEURISTIC"}
    return [("CUDAExecutionProvider", options), "CPUExecutionProvider"]


class PPOCR:
    def __init__(self, threads: int, device: str = "cpu") -> None:
        """With 0 `threads`, onnxruntime takes one for each core. `device` is named as in torch."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = choose_providers(device, onnxruntime.get_available_providers())
        self.detector, self.recogniser = (
            onnxruntime.InferenceSession(path, options, providers=providers)
            for path in model_files()
        )
        characters = self.recogniser.get_modelmeta().custom_metadata_map["character"]
        self.letters = [n for n, sign in enumerate(characters.splitlines(), 1) if sign.isalnum()]

    def text_chances(self, image: NDArray[np.uint8]) -> Floats:
        """A map of the whole photo: the chance that each pixel is in the core of a line of text."""
        size = map_size(size_of(image), max(SMALLEST_SIDE, *size_of(image)))
        scaled = cv2.resize(image, [max(round(side / STRIDE), 1) * STRIDE for side in size])
        chances = _run(self.detector, (scaled[..., ::-1] / np.float32(255) - MEAN) / DEVIATION)
        return np.asarray(chances[0])

    def letter_chances(self, line: NDArray[Any]) -> Floats:
        """How sure the recogniser is of each letter or digit that it reads in a level line."""
        width = int(np.clip(LINE_HEIGHT * line.shape[1] / line.shape[0], *LINE_WIDTHS))
        scaled = cv2.resize(line, (width, LINE_HEIGHT), interpolation=cv2.INTER_AREA)
        steps = _run(self.recogniser, scaled[..., ::-1] / np.float32(127.5) - 1)
        best = steps.argmax(axis=1)
        starts = np.diff(best, prepend=0) != 0
        return np.asarray(steps.max(axis=1)[starts & np.isin(best, self.letters)])


def _run(session: Any, image: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(session.run(None, {"x": image.transpose(2, 0, 1)[None]})[0][0])
