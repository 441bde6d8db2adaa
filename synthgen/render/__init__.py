"""(recipe, seed, index) to a sample."""

from synthgen.render.renderer import Renderer
from synthgen.render.scenes import SceneRenderer
from synthgen.render.words import WordRenderer
from synthgen.sample import Kind

RENDERERS: dict[Kind, type[Renderer]] = {"words": WordRenderer, "scenes": SceneRenderer}
