"""Texts that a face would misrepresent, although it draws each of their characters."""

import regex

CAPITALS = "no words in capitals"

# The note that a face gets, and what it then does not set.
PITFALLS = {
    # A swash or an enlarged small letter reads as a capital only before a small one.
    CAPITALS: regex.compile(r"\p{Lu}(?!\p{M}*\p{Ll})"),
}
