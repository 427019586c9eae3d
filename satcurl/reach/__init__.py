"""What can happen when: lower bounds and pruning, shared by all encodings.

Nothing here searches over game states. Each level tracks single facts or pairs of facts, in time
polynomial in the board and the horizon, and only ever rules out what no winning plan does.
"""

from satcurl.reach.levels import DEFAULT_LEVEL, LEVELS
from satcurl.reach.pruning import Pruning

__all__ = ["DEFAULT_LEVEL", "LEVELS", "Pruning"]
