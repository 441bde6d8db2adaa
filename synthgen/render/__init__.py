"""(recipe, seed, index) to a sample."""

from synthgen.render.crops.renderer import WordRenderer
from synthgen.render.renderer import Renderer
from synthgen.render.scenes.renderer import SceneRenderer
from synthgen.sample import Kind

RENDERERS: dict[Kind, type[Renderer]] = {"words": WordRenderer, "scenes": SceneRenderer}
