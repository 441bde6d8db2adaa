"""Other segmenters' class names (ADE20K, Cityscapes, COCO, VOC) in our terms."""

import re

from synthgen.surfaces.analysis import SurfaceClass

# One of these words anywhere in a name keeps text away, so a "water tower" is not written on.
_KEPT_CLEAR = {
    SurfaceClass.PERSON: "person people human man woman child pedestrian rider bicyclist "
    "motorcyclist animal bird cat dog horse sheep cow elephant bear zebra giraffe "
    "body torso head face hair skin neck eye brow ear nose mouth lip teeth tongue arm hand leg "
    "foot clothes clothing apparel dress skirt pants shirt coat scarf hat shoe sock glove",
    SurfaceClass.SKY: "sky cloud clouds fog",
    SurfaceClass.WATER: "water sea river lake waterfall swimming fountain",
    SurfaceClass.PLANT: "plant pottedplant tree palm grass flower bush branch leaves moss "
    "vegetation terrain field hill mountain",
    SurfaceClass.CEILING: "ceiling",
}
_BEARING_TEXT = {
    SurfaceClass.WALL: "wall building house skyscraper tower hovel door window windowpane column "
    "pillar bridge tunnel roof booth",
    SurfaceClass.GROUND: "ground floor flooring road sidewalk pavement path runway earth land dirt "
    "sand gravel rug carpet platform parking crosswalk",
    SurfaceClass.VEHICLE: "vehicle car bus truck van train boat ship airplane aeroplane caravan "
    "trailer",
    SurfaceClass.OBJECT: "sign signboard billboard board banner poster awning flag tent painting "
    "paper book box cardboard case suitcase bottle cup barrel tank ashcan bin mailbox container "
    "cabinet cupboard wardrobe buffet drawers counter countertop desk table diningtable bench "
    "pedestal refrigerator oven microwave dishwasher washer machine screen monitor television tv "
    "tvmonitor laptop",
}
# Words that only say which kind of wall, sign or table it is.
_QUALIFIERS = (
    "other merged stuff brick concrete stone tile wood marble panel flat construction traffic "
    "street stop front frame bulletin trash chest of coffee dining pool arcade crt receiver"
)
_ALLOWED = set(" ".join((*_BEARING_TEXT.values(), _QUALIFIERS)).split())


def class_named(name: str) -> SurfaceClass:
    """Matches whole words, so a skyscraper is not sky.

    A class takes text only if every word of its name is known to: a "wall lamp" is not a wall.
    """
    words = set(re.findall("[a-z]+", name.lower().partition(",")[0]))
    rows = _KEPT_CLEAR | _BEARING_TEXT if words <= _ALLOWED else _KEPT_CLEAR
    matches = (kind for kind, listed in rows.items() if words.intersection(listed.split()))
    return next(matches, SurfaceClass.UNKNOWN)
