"""Random draws that are the same compiled or plain, in any order and on any machine."""

MAX_SEED = 2**32 - 1

# Generation numbers whose episodes no search trains on.
CHOOSING = -1  # picking the champion
SCORING = -2  # the score in the policy file
EVALUATING = -3  # `evaluate`, `watch` and the emulators
VALIDATING = -4  # the runs that a log is held against
CHOOSING_ON = 1_000_000_000  # and those after it: further rounds of picking the champion, in the homes of training


def _scramble(value: int) -> int:
    # The multipliers have 31 bits, so no product leaves a signed 64-bit integer.
    value &= 0xFFFFFFFF
    value = (value ^ value >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    value = (value ^ value >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return value ^ value >> 15


def draw_bits(key: int, number: int) -> int:
    """32 random bits: draw `number` of the stream `key`. They can be the key of another stream."""
    return _scramble(_scramble(number + 0x9E3779B9) ^ key)


def draw_below(key: int, number: int, limit: int) -> int:
    return draw_bits(key, number) * limit >> 32


def episode_key(seed: int, generation: int, episode: int) -> int:
    return draw_bits(draw_bits(draw_bits(0, seed), generation), episode)
