"""From mem0's `user_id`, `run_id` and `agent_id` to a scope, as `credence import` maps them."""

from collections.abc import Iterator, Mapping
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
    for name in _nested_names(rest):
        if name == "user_id" or name in SCOPE_PREFIXES and not scope:
            message = f"`{name}` cannot stand inside AND, OR or NOT, since a call sees one scope"
            raise InvalidRequest("usage", message, f"pass it as the argument `{name}`")
    return scope, rest


def _spell(name: str, value: object) -> str:
    """The server trims an id, which would make one user of two."""
    text = str(value)
    if name == "user_id" and text.startswith("agent/"):
        message = "an id that starts with `agent/` is an agent's"
        raise InvalidRequest("usage", message, "pass the rest of it as `agent_id`")
    if isinstance(value, str | int | UUID) and text == text.strip() and text not in ("", "*"):
        return text
    hint = "give one id, with no space at either end; there is no way to name everybody"
    raise InvalidRequest("usage", f"{value!r} is not a valid `{name}`", hint)


def _nested_names(filters: Mapping[str, Any]) -> Iterator[str]:
    for parts in (filters.get(name) for name in ("AND", "OR", "NOT")):
        for part in parts if isinstance(parts, list) else []:
            if isinstance(part, dict):
                yield from (*part, *_nested_names(part))
