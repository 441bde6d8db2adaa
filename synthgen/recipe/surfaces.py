"""The recipe's `[surfaces]` section."""

from synthgen.recipe.types import Settings


class SurfaceSettings(Settings):
    """How a photo's depth, classes and own text are found."""

    device: str = "auto"
    """Where the models run: "auto" (CUDA when present), "cpu", "cuda" or "cuda:1"."""
    depth_model: str = ""
    """A transformers depth model, by hub name or folder; "" for the built-in one."""
    segmenter: str = ""
    """A transformers semantic-segmentation model, by hub name or folder; "" for the built-in."""
    depth_maps: str = ""
    """A folder of your own depth: a/b.png (16-bit) or a/b.npy for a/b.jpg; any unit, 0 unknown."""
    inverse_depth: bool = False
    """Whether `depth_maps` hold inverse depth (larger is nearer), with any scale and offset."""
    masks: str = ""
    """A folder of your own classes, a/b.png: 0 no text, 1 wall, 2 ground, 3 vehicle, 4 object."""
    existing_text: bool = True
    """Finds a photo's own text: crops avoid it, and scenes keep clear of it and `ignore` it."""
