"""Detectors: a base, and one file for each method."""

METHODS = {
    "east": ".east:East",
    "db": ".db:Db",
    "textsnake": ".textsnake:TextSnake",
    "pixellink": ".pixellink:PixelLink",
    "textboxes": ".textboxes:TextBoxes",
    "seglink": ".seglink:SegLink",
    "ctpn": ".ctpn:Ctpn",
    "srpn": ".srpn:Srpn",
    "fots": ".fots:Fots",
    "wordsup": "..wordsup.model:WordSup",
}
"""Where each is defined. A method is imported only when it is asked for."""
