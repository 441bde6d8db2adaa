"""Other segmenters' class names (ADE20K, Cityscapes, COCO, VOC) in our terms."""

import re

from synthgen.surfaces.analysis import SurfaceClass

# Earlier rows win, so that "water tower" is kept clear rather than written on.
_WORDS = {
    SurfaceClass.PERSON: "person people human man woman child pedestrian rider bicyclist "
    "motorcyclist face hair skin animal bird cat dog horse sheep cow elephant bear zebra giraffe",
    SurfaceClass.SKY: "sky cloud clouds fog",
    SurfaceClass.WATER: "water sea river lake waterfall swimming fountain",
    SurfaceClass.PLANT: "plant pottedplant tree palm grass flower bush branch leaves moss "
    "vegetation terrain field hill mountain",
    SurfaceClass.CEILING: "ceiling",
    SurfaceClass.WALL: "wall building house skyscraper tower hovel fence door window windowpane "
    "column pillar bridge roof",
    SurfaceClass.GROUND: "ground floor road sidewalk pavement path runway earth land dirt sand "
    "gravel rug carpet platform parking",
    SurfaceClass.VEHICLE: "vehicle car bus truck van train boat ship airplane aeroplane bicycle "
    "motorcycle motorbike minibike caravan trailer",
    SurfaceClass.UNKNOWN: "background unlabeled unlabelled unknown void label",
}


def class_named(name: str) -> SurfaceClass:
    """Matches whole words, so a skyscraper is not sky. Any other name is an object."""
    words = set(re.findall("[a-z]+", name.lower().partition(",")[0]))
    matches = (kind for kind, listed in _WORDS.items() if words.intersection(listed.split()))
    return next(matches, SurfaceClass.OBJECT)
