"""Pictures for a prompt, checked against the API's limits before anything is spent."""

import base64
import io
import math
from collections.abc import Sequence
from typing import Any

from skillgate.llm.ceiling import IMAGE_TOKENS
from skillgate.llm.outcomes import BadRequestError
from skillgate.model.frozen import field, frozen
from skillgate.model.wording import encodable

MAX_IMAGES = 100
MAX_SIDE = 8000
MANY_IMAGES, MAX_SIDE_OF_MANY = 20, 2000
MAX_ENCODED_BYTES = 5 * 2**20
"""The limit on Bedrock and Vertex, which is the lowest."""
_MAX_TOTAL_BYTES = 31_000_000
_PATCH = 28
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


@frozen
class Image:
    data: bytes = field(repr=False)
    media_type: str = field(init=False)
    size: tuple[int, int] = field(init=False)

    def __post_init__(self) -> None:
        from PIL import Image as Pillow

        try:
            with Pillow.open(io.BytesIO(self.data), formats=FORMATS) as picture:
                kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()
                object.__setattr__(self, "media_type", f"image/{kind}")
                object.__setattr__(self, "size", picture.size)
        except (OSError, ValueError, Pillow.DecompressionBombError):
            reason = "a picture is not a readable PNG, JPEG, GIF or WebP"
            raise BadRequestError(reason, "Save it again in one of those formats.") from None

    @property
    def tokens(self) -> int:
        return min(IMAGE_TOKENS, math.prod(math.ceil(side / _PATCH) for side in self.size))

    @property
    def encoded_bytes(self) -> int:
        return 4 * math.ceil(len(self.data) / 3)

    def block(self) -> dict[str, Any]:
        data = base64.b64encode(self.data).decode()
        source = {"type": "base64", "media_type": self.media_type, "data": data}
        return {"type": "image", "source": source}


def content_of(parts: str | Sequence[str | Image]) -> list[dict[str, Any]]:
    """A user message's content. Raises BadRequestError for pictures that the API would refuse."""
    parts = [parts] if isinstance(parts, str) else parts
    if problem := _past_limits([part for part in parts if isinstance(part, Image)]):
        raise BadRequestError(problem, "Send fewer or smaller pictures.")
    return [
        part.block() if isinstance(part, Image) else {"type": "text", "text": encodable(part)}
        for part in parts
        if isinstance(part, Image) or part.strip()
    ]


def _past_limits(images: list[Image]) -> str:
    side = MAX_SIDE_OF_MANY if len(images) > MANY_IMAGES else MAX_SIDE
    if len(images) > MAX_IMAGES:
        return f"a request may hold {MAX_IMAGES} pictures, not {len(images)}"
    if any(max(image.size) > side for image in images):
        return f"a side of a picture in this request may be at most {side} pixels"
    if any(image.encoded_bytes > MAX_ENCODED_BYTES for image in images):
        return "a picture may take at most 5 MB once encoded"
    if sum(image.encoded_bytes for image in images) > _MAX_TOTAL_BYTES:
        return "a request may take at most 32 MB"
    return ""
