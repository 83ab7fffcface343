"""The expert: a network with search on top, over worlds weighted by a learnt belief."""
