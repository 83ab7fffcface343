"""`Table` and `Tables`, written once for all games."""
