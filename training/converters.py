"""The parsers that the command line takes from `settings.converters`."""

from card_envs.training.settings.converters import parse_count, parse_truth

__all__ = ["parse_count", "parse_truth"]
