"""Character classes for scripts that put no space between words, for use inside [...]."""

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff"
WIDE_PUNCTUATION = "\u3001-\u303f\ufe10-\ufe1f\ufe30-\ufe6b\uff01-\uff64"
# Thai, Lao, Tibetan, Burmese and Khmer: alphabets, so a word takes more characters than in Han.
UNSPACED_ALPHABETS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"


def is_wide(character: str) -> bool:
    """True for Han, kana and their punctuation. Korean is spaced, and so is left out."""
    return character >= "\u2e80" and (
        character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\ufe10" <= character <= "\ufe6b"
        or "\uff01" <= character <= "\uff64"
        or character >= "\U00020000"
    )


def has_wide(text: str) -> bool:
    return not text.isascii() and max(text) >= "\u2e80" and any(map(is_wide, text))
