"""What a sweep is made of: its plan of runs, its results and its plot."""
