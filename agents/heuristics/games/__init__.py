"""One file for each game, named after it, with a compiled `score` and a `VERSION`.

The weights were found by a random search, in play against each other and against random agents.
Published results quote these agents, so any change to how one plays raises its `VERSION`.
"""
