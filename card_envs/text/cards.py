"""French cards and suits in words."""

from card_envs.core.cards import SUIT_WORDS, SUITS

SUIT_SIGNS = dict(zip(SUITS, "♣♦♥♠", strict=True))
_RANK_WORDS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


def suit_word(suit: str) -> str:
    """A suit in the plural, such as "hearts"."""
    return SUIT_WORDS[SUITS.index(suit)]


def rank_word(rank: str) -> str:
    """A rank in words, such as "queen" or "7"."""
    return _RANK_WORDS.get(rank, rank)


def card_in_words(card: str) -> str:
    """A card in words, such as "the 7 of hearts"."""
    return f"the {rank_word(card[:-1])} of {suit_word(card[-1])}"


def suit_named(word: str) -> str | None:
    """The suit that `hearts`, `heart`, `h` or `♥` stands for."""
    for suit, plural in zip(SUITS, SUIT_WORDS, strict=True):
        if word in (plural, plural[:-1], suit.lower(), SUIT_SIGNS[suit]):
            return suit
    return None
