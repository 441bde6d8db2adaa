"""The commands that make data."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import synthgen
from synthgen.cli import options
from synthgen.errors import SynthgenError


def words(
    out: options.Out,
    n: options.Count,
    lang: options.Lang = None,
    fonts: options.Fonts = None,
    corpus: options.Corpus = None,
    encoding: options.Encoding = None,
    backgrounds: options.Backgrounds = None,
    recipe: options.RecipeName = "default",
    sets: options.Sets = None,
    masks: options.Masks = False,
    seed: options.Seed = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    shard: options.Shard = None,
    ray: options.Ray = None,
) -> None:
    """Make word crops for training a recogniser."""
    flags = options.asset_flags(lang, fonts, corpus, encoding, backgrounds, masks)
    settings = options.overrides(sets, flags)
    print(
        synthgen.words(
            out,
            n,
            recipe,
            settings,
            seed=seed,
            workers=workers,
            overwrite=overwrite,
            shard=options.part(shard),
            ray=ray,
        )
    )


def scenes(
    out: options.Out,
    n: options.Count,
    lang: options.Lang = None,
    fonts: options.Fonts = None,
    corpus: options.Corpus = None,
    encoding: options.Encoding = None,
    backgrounds: options.Backgrounds = None,
    size: Annotated[str | None, Option(metavar="WxH", help="Pixels.  [default: 600x450]")] = None,
    recipe: options.RecipeName = "default",
    sets: options.Sets = None,
    masks: options.Masks = False,
    seed: options.Seed = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    shard: options.Shard = None,
    ray: options.Ray = None,
    device: options.Device = None,
    depth_model: options.DepthModel = None,
    segmenter: options.Segmenter = None,
    depth_maps: options.DepthMaps = None,
    class_masks: options.ClassMasks = None,
) -> None:
    """Make photos with text on their surfaces, for training a detector."""
    sides = size.lower().split("x") if size else None
    if sides and len(sides) != 2:
        raise SynthgenError(f"--size {size}: should be WxH, such as 600x450")
    flags = options.asset_flags(lang, fonts, corpus, encoding, backgrounds, masks)
    flags |= options.surface_flags(device, depth_model, segmenter, depth_maps, class_masks)
    settings = options.overrides(sets, flags | {"scenes.size": sides})
    print(
        synthgen.scenes(
            out,
            n,
            recipe,
            settings,
            seed=seed,
            workers=workers,
            overwrite=overwrite,
            shard=options.part(shard),
            ray=ray,
        )
    )


def analyze(
    photos: Annotated[Path, Argument(help="A photo or a folder.")],
    device: options.Device = None,
    depth_model: options.DepthModel = None,
    segmenter: options.Segmenter = None,
    depth_maps: options.DepthMaps = None,
    class_masks: options.ClassMasks = None,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Draw what it saw here.")] = None,
    recipe: options.RecipeName = "default",
    sets: options.Sets = None,
) -> None:
    """Find the depth, normals and classes of photos. `scenes` does this by itself."""
    flags = options.surface_flags(device, depth_model, segmenter, depth_maps, class_masks)
    analyses = synthgen.analyze(photos, recipe, options.overrides(sets, flags), pictures=pictures)
    print(f"{photos}: {len(analyses):,} analysed")
