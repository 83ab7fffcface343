"""Games for people to watch and play: pages, animations, the widget and the terminal."""
