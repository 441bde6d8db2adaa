"""The style classes of faces, which a recipe can weight."""

from typing import Literal

FaceStyle = Literal[
    "sans",
    "serif",
    "slab",
    "mono",
    "display",
    "script",
    "handwriting",
    "blackletter",
    "decorative",
    "inline",
    "pixel",
    "stencil",
    "ocr",
    "segment",
    "other",
]
