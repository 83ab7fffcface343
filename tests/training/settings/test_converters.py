from collections.abc import Mapping
from typing import Any

import pytest

from card_envs.training.settings.converters import Converter

TABLES = tuple[Mapping[str, Any], ...]


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        (bool, "Yes", True),
        (int, "2e2", 200),
        (float, "1e-3", 0.001),
        (str, "A, b", "A, b"),
        (tuple[int, ...], "64, 32", (64, 32)),
        (tuple[str, ...], "", ()),
        (Mapping[str, float], "self=0.5, search:20", {"self": 0.5, "search:20": 1.0}),
        (
            TABLES,
            "joker=true,decks=2,x=0.5,y=z",
            ({"joker": True, "decks": 2, "x": 0.5, "y": "z"},),
        ),
    ],
)
def test_a_flag_is_read_by_its_annotation_and_written_back(annotation, text, value):
    converter = Converter(annotation, 0, 1000)
    assert repr(converter.checked("it", converter.parse(text))) == repr(value)
    assert converter.parse(converter.as_text(value)) == value
    assert converter.repeated == (annotation is TABLES)


@pytest.mark.parametrize(
    ("annotation", "text", "cause"),
    [
        (bool, "maybe", "'maybe' is neither true nor false"),
        (tuple[int, ...], "1,2.5", "'2.5' is not a whole number"),
        (tuple[int, ...], "1,11", "it must be a whole number from 0 to 10, not 11"),
        (tuple[int, ...], "1," * 17, "it can list 16 values at most"),
        (Mapping[str, float], "self=most", "'most' is not a number"),
        (Mapping[str, float], "self=-1", "self in it must be a number from 0 to 10"),
        (TABLES, "joker", "'joker' is not NAME=VALUE"),
    ],
)
def test_a_bad_flag_is_refused_with_its_cause(annotation, text, cause):
    converter = Converter(annotation, 0, 10)
    with pytest.raises(ValueError, match=cause):
        converter.checked("it", converter.parse(text))
