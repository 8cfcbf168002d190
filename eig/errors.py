"""The one error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class InputError(ValueError):
    """Bad input or usage. The message is one line, and names the file and the place."""


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put ``place`` in front of any input or validation error raised inside."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{place}: {_describe(error)}") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        message = "unknown key"
    field = ".".join(map(str, problem["loc"]))
    return f"{field}: {message}" if field else message
