"""The shape of the model's tables: what training, loading and the compiled loops must agree on.

A cost is a negative log-probability in quarters of a bit.
"""

BIT = 4
PLANE = 2**16
BEYOND = 0xFFFF  # stands for every character past the plane
BARRED = 24_000  # above any cost, and within 16 bits when added to one
REJECTED = 1  # the state of an automaton after an error
SHORT_WIDE_BYTES = 32  # longer UTF-16 has a NUL, or reads badly in every other encoding

# Rows are padded to whole vector registers.
SCREEN_COLUMNS = 224  # one for each legacy candidate
LANGUAGE_COLUMNS = 64

# Bytes that the screen tells apart. Below "@", only digits can be part of a multi-byte character.
SYMBOL_BYTES = bytes([ord(" "), ord("0"), *range(ord("@"), 256)])
SYMBOL_OF_BYTE = bytes([0] * 48 + [1] * 10 + [0] * 6 + list(range(2, len(SYMBOL_BYTES))))

CLASS_COUNT = 23
CASES = " lU_"  # none, lower, upper, and one unused to fill two bits
# The first rows of weights are for each pair of classes. Then comes a row of zeros.
ZERO_ROW = CLASS_COUNT**2
# A gram's key has 16 bits for each character. With this bit, it leads to the gram's cost of backing off.
BACKOFF = 2**48
SLOT_BITS = 20  # of the hash table from keys to rows
