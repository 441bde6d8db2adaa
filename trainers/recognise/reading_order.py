"""Labels are in logical order, but networks see text from left to right."""

from synthgen.typeset.clusters import (
    Cluster,
    reads_right_to_left,
    split_clusters,
    visual_order,
    visual_runs,
)


def to_visual(text: str) -> str:
    """Code points as CTC meets them."""
    return text if text.isascii() else visual_order(text, reads_right_to_left(text), mirrored=True)


def to_logical(text: str) -> str:
    """A line with any right-to-left letter is taken to start at the right."""
    mixed = any(cluster.bidi for cluster in split_clusters(text))
    return visual_order(text, rtl=True, mirrored=True) if mixed else text


def places(text: str) -> list[tuple[Cluster, int]]:
    """The visible clusters in logical order, each with its place from the left."""
    clusters = split_clusters(text)
    shown = [
        at
        for run in visual_runs(clusters, reads_right_to_left(text))
        for at in range(run.start, run.end)[:: -1 if run.rtl else 1]
        if clusters[at].visible
    ]
    return [(clusters[at], place) for place, at in sorted(enumerate(shown), key=lambda p: p[1])]
