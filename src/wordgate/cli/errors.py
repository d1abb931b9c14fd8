"""How a command fails, in one line and with exit status 2, and how it words its messages."""

import click


class CommandError(click.ClickException):
    """A failure whose message names the file and the cause."""

    exit_code = 2

    def format_message(self) -> str:
        return printable(self.message)


def printable(text: str) -> str:
    """`text` with escapes for all that could move a cursor, break a line or hide."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
