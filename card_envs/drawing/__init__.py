"""Scenes, and how to draw them."""
