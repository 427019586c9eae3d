"""From a board to a checked result: horizons, encode, run, decode, replay, oracle."""
