"""The errors that medspan raises on purpose. Each message is one line that names the cause."""


class MedspanError(Exception):
    """Something the user can put right; the command line prints it and exits with status 2."""


class InputError(MedspanError, ValueError):
    """A question, document, data file or setting that cannot be used."""


class ModelError(MedspanError):
    """A model that is missing or broken, or whose base checkpoint cannot be had."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return (str(error).strip() or type(error).__name__).splitlines()[0]
