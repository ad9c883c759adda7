"""From mem0's `user_id`, `run_id` and `agent_id` to a scope, as `credence import` maps them."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from ._errors import InvalidRequest

Id = str | int | UUID | None

# The first that is given makes the scope. The others are kept, and filtered, as metadata.
SCOPE_PREFIXES = {"user_id": "user:", "run_id": "session:", "agent_id": "user:agent/"}


def split_scope(fields: Mapping[str, Any] | None, **ids: Id) -> tuple[str | None, dict[str, Any]]:
    """The scope, and the other fields. An id may be an argument, or one of the fields."""
    if not isinstance(fields, Mapping | None):
        raise InvalidRequest("usage", "metadata and filters must be dicts", "pass a dict")
    rest, scope = dict(fields or {}), None
    for name, prefix in SCOPE_PREFIXES.items():
        given = [value for value in (ids.get(name), rest.pop(name, None)) if value is not None]
        spelled = {_spell(name, value) for value in given}
        if len(spelled) > 1:
            raise InvalidRequest("usage", f"`{name}` is given twice, and differs", "give it once")
        if spelled and scope:
            rest[name] = spelled.pop()
        elif spelled:
            scope = prefix + spelled.pop()
    if _names_user_within(rest):
        message = "`user_id` cannot stand inside AND, OR or NOT, since a call sees only one user"
        raise InvalidRequest("usage", message, "pass it as the argument `user_id`")
    return scope, rest


def _spell(name: str, value: object) -> str:
    """The server trims an id, which would make one user of two."""
    text = str(value)
    if isinstance(value, str | int | UUID) and text == text.strip() and text not in ("", "*"):
        return text
    hint = "give one id, with no space at either end; there is no way to name everybody"
    raise InvalidRequest("usage", f"{value!r} is not a valid `{name}`", hint)


def _names_user_within(filters: Mapping[str, Any]) -> bool:
    lists = [filters.get(name) for name in ("AND", "OR", "NOT")]
    parts = [part for each in lists if isinstance(each, list) for part in each]
    return any(isinstance(it, dict) and ("user_id" in it or _names_user_within(it)) for it in parts)
