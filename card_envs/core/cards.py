"""The French deck. Card `13 * suit + rank` runs from the ace of clubs to the king of spades."""

from card_envs.core.bits import first
from card_envs.core.compiler.jit import compiled

SUITS = ("C", "D", "H", "S")
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING = range(13)
DECK = first(52)
ALL_RANKS = first(13)


@compiled
def card_of(rank: int, suit: int) -> int:
    """The card of a rank and a suit."""
    return 13 * suit + rank


@compiled
def suit_of(card: int) -> int:
    """A card's suit."""
    return (card & 63) // 13  # the mask spares compiled code the steps for a negative number


@compiled
def rank_of(card: int) -> int:
    """A card's rank."""
    return (card & 63) % 13


@compiled
def whole_suit(suit: int) -> int:
    """The set of a suit's cards."""
    return ALL_RANKS << 13 * suit


@compiled
def whole_rank(rank: int) -> int:
    """The set of a rank's cards."""
    # The four aces, moved up to the rank.
    return (1 | 1 << 13 | 1 << 26 | 1 << 39) << rank


@compiled
def ranks_in_suit(cards: int, suit: int) -> int:
    """The set of ranks that some cards have in a suit."""
    return (cards >> 13 * suit) & ALL_RANKS


@compiled
def ranks_in(cards: int) -> int:
    """The set of ranks that some cards have in any suit."""
    # Lays the four suits on top of each other.
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & ALL_RANKS
