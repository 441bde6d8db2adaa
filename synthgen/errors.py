"""The two ways in which work stops."""


class SynthgenError(Exception):
    """A problem that the user can fix. The message is one line and names the file or setting."""


class Rejected(Exception):
    """One random draw was no good. The renderer counts the reason and draws again."""

    def __init__(self, reason: str, where: str = "") -> None:
        self.reason = reason
        self.where = where
        """The text or photo that it happened to, for the message if every attempt fails."""
