"""`satcurl.write`."""

from satcurl.api.common import Boards, PathLike, api_function, as_boards, as_path
from satcurl.puzzle.writer import write_boards


@api_function
def write(boards: Boards, path: PathLike) -> None:
    """Save boards as a contest file, which `satcurl.read` gives back with their names."""
    write_boards(as_boards(boards), as_path(path, "path"))
