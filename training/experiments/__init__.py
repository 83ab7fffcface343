"""The insides of `experiment`: its runs, its result and its plot."""
