"""A second opinion on the rules: slow referees in plain Python, which import nothing of the engine.

Each works on positions, and has three functions:

- `check_deal(position)` asserts that a deal is a proper one.
- `legal(position)` is the set of names of the legal actions.
- `apply(position, action, outcome)` changes the position as the action should. Where chance has a
  say, it takes what happened from `outcome`, the engine's next position, having checked that it
  could happen.
"""
