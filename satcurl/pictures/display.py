"""How boards, results and verdicts show themselves. The drawing code loads on first use."""

import os

from satcurl.pictures.figure import Figure
from satcurl.puzzle.board import Board


class Drawable:
    def figure(self) -> Figure:
        raise NotImplementedError

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Save the picture as .svg, .png or an animated .gif."""
        from satcurl.pictures.drawing import save_figure

        save_figure(self.figure(), path)

    def _repr_svg_(self) -> str:
        return _svg(self.figure())


def _svg(figure: Figure) -> str:
    from satcurl.pictures.plans import plan_picture
    from satcurl.pictures.svg import to_svg

    return to_svg(plan_picture(figure))


Board.to_svg = lambda board: _svg(Figure(board))
