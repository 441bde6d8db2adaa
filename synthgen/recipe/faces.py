"""How a recipe names faces."""

from typing import Literal

# Among paths of fonts, this stands for the bundled ones.
BUNDLED = "bundled"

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
