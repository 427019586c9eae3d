"""The game itself: boards, their files, the rules and the oracle. Knows no solver."""
