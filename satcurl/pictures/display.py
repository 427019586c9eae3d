"""How boards, results and verdicts show themselves. The drawing code loads on first use."""

import os

from satcurl.pictures.figure import Figure


class Drawable:
    __slots__ = ()

    def figure(self) -> Figure:
        raise NotImplementedError

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Save the picture as .svg, .pdf, .png or an animated .gif."""
        from satcurl.pictures.output import save_figure

        save_figure(self.figure(), path)

    def _repr_svg_(self) -> str:
        from satcurl.pictures.arrows import plan_picture

        return plan_picture(self.figure()).svg()
