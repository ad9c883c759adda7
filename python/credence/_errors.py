"""What can go wrong. Each error has its cause and the next step."""


class CredenceError(Exception):
    """`code` is a stable id, `message` the cause, and `hint` the next step."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"{self.message}; {self.hint}"


class InvalidRequest(CredenceError, ValueError):
    """An argument is wrong, or over a limit."""


class NotFound(CredenceError, LookupError):
    """There is no such memory, as far as this caller may know."""


class Unauthorized(CredenceError):
    """The token is wrong, or has been revoked."""


class Refused(CredenceError):
    """A rule of the ledger, or the token's scope, does not allow it."""


class Unavailable(CredenceError):
    """The server or its store cannot be used now."""


class RateLimited(Unavailable):
    """The token has made too many requests in this second."""


BY_STATUS: dict[int, type[CredenceError]] = {
    400: InvalidRequest,
    401: Unauthorized,
    403: Refused,
    404: NotFound,
    409: Refused,
    413: InvalidRequest,
    429: RateLimited,
}
