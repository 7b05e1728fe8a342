"""The target world: a crowd of robots, each playing a tape of moves, on its way to a goal."""
