"""The errors that wordgate raises."""


class ValidationError(ValueError):
    """A guard's verdict against a text. Nothing in it names or locates an entry."""

    def __init__(self, field: str, detail: str) -> None:
        super().__init__(field, detail)
        self.field = field
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class ConfigError(ValueError):
    """A guard or a policy cannot be built as it was asked for."""
