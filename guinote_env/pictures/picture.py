"""A finished picture, which shows itself in a notebook."""

import io
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_env.pictures.deck import BACK_COLOUR, definitions
from guinote_env.support.errors import whole_number
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, check_writable, typed_path, write_atomically

MAX_PIXELS_WIDE = 8192


class Drawing(NamedTuple):
    width: float
    height: float
    content: str

    def element(self, *, with_definitions: bool = True) -> str:
        """A page with many drawings holds their definitions once."""
        size = f'width="{self.width:g}" height="{self.height:g}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} color="{BACK_COLOUR}"'
            f' viewBox="0 0 {self.width:g} {self.height:g}" font-family="DejaVu Sans,sans-serif">'
            f"{definitions(self.content) if with_definitions else ''}{self.content}</svg>"
        )


@dataclass(frozen=True)
class Picture:
    """A drawing from `draw`, `draw_cards` or an analysis. It shows itself in a notebook."""

    _drawing: Drawing = field(repr=False)

    @property
    def svg(self) -> str:
        """The picture as a whole SVG document, which refers to nothing outside itself."""
        return self._drawing.element()

    def to_png(self, width: int | None = None) -> bytes:
        """The picture as the bytes of a PNG file.

        Args:
            width: In pixels, up to 8192. By default the drawing's own.
        """
        require_extra("pictures", "a picture in pixels", "resvg_py", "PIL")
        import resvg_py

        if width is not None:
            width = whole_number("width", width, 1, MAX_PIXELS_WIDE)
        svg = self.svg
        return bytes(resvg_py.svg_to_bytes(svg, width=width, skip_system_fonts="<text" not in svg))

    def to_array(self, width: int | None = None) -> NDArray[np.uint8]:
        """The picture on white, as RGB pixels of shape (height, width, 3).

        Args:
            width: In pixels, up to 8192. By default the drawing's own.
        """
        png = self.to_png(width)  # first, since it explains a missing extra
        from PIL import Image

        image = Image.open(io.BytesIO(png)).convert("RGBA")
        white = Image.new("RGBA", image.size, "white")
        return np.array(Image.alpha_composite(white, image).convert("RGB"))

    def save(self, path: Where) -> None:
        """Write the picture to a file, replacing any that is there.

        Args:
            path: It ends in `.svg` or `.png`, which chooses the format.

        Raises:
            GuinoteError: The path has another suffix, or cannot be written.
        """
        path = typed_path(path)
        check_writable(path, ".svg", ".png")
        is_png = path.suffix.lower() == ".png"
        write_atomically(path, self.to_png() if is_png else self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg
