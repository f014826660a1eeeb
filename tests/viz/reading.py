"""What a picture or a walkthrough says, before it is typeset."""

from viz.canvas.scene import Text


def placed(scene):
    """Each text, as (words, x, y, size)."""
    found = [p for p in scene.flattened() if isinstance(p.item, Text)]
    return [(p.item.text, *p.at(p.item.x, p.item.y), p.scale * p.item.size) for p in found]


def texts(picture):
    return [words for words, *_ in placed(picture.scene)]


def questions(walk):
    return list(walk.show((1264, 604)).extras()["questions"].values())
