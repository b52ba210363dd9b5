"""Makes a plot fit to be shown to a model."""

import base64
import io
from typing import NamedTuple

# The Messages API takes 8,000 pixels a side, 2,000 in a request with many images, and 5 MB.
MAX_SIDE = 2000
MAX_CHARACTERS = 4 * 2**20


class Picture(NamedTuple):
    png: str  # in base64
    note: str


def fitted(encoded: str, side: int = MAX_SIDE, characters: int = MAX_CHARACTERS) -> Picture:
    """Raises ValueError if it is no image, or too large to open."""
    from PIL import Image  # it comes with matplotlib, and few runs need it

    try:
        with Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG", "JPEG"]) as opened:
            image = opened.convert("RGBA")
    except (OSError, Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ValueError(str(error)) from None
    width, height = image.size
    while True:
        image.thumbnail((side, side))
        image.save(file := io.BytesIO(), "PNG")
        if len(png := base64.b64encode(file.getvalue()).decode()) <= characters:
            break
        side = max(image.size) * 2 // 3
    note = (
        f"Scaled down from {width:,} by {height:,} pixels. If it is hard to read, draw a part."
        * (image.size != (width, height))
    )
    return Picture(png, note)
