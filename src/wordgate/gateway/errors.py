"""Why content could not be screened. A message gives the cause and quotes nothing."""


class Unreadable(Exception):
    """Content that cannot be screened."""


class UnknownCharset(Unreadable):
    """A text file that does not decode. Its sender is told so, and can save it as UTF-8."""


class NotJson(Unreadable):
    """A body that the JSON parser cannot take, such as one that is not UTF-8."""


class BrokenJson(NotJson):
    """Text that is not JSON, or that another parser might read differently."""


class ScreeningFailed(Exception):
    """Stands for an unexpected exception, whose own message might quote the user's text."""


class ForeignObject(TypeError):
    """The caller's mistake: a body holds an object that stands for no JSON value."""
