"""A LangGraph store on a Credence ledger. It needs `pip install 'credence-ledger[langgraph]'`."""

import asyncio
import json
import operator
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)
from langgraph.store.base import Item as StoredItem

from ._async_memory import AsyncMemory
from ._errors import InvalidRequest, NotFound
from ._memory import MAX_PAGE, Memory
from ._owners import Id, split_scope
from ._results import Hit

__all__ = ["CredenceStore"]

Namespace = tuple[str, ...]

# Not `global`, which every user of the same ledger would be served.
USUAL_SCOPE = "project:langgraph"
ORDERS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


class CredenceStore(BaseStore):
    """Each item is one memory, whose text is its value as JSON.

    `user_at=1` says that the second label of a namespace such as `("memories", "ana")` is a user.
    That user's items then have the scope `user:ana`, and no search spans two users. With
    `user_id`, all items are that user's. With `reviewed_only`, reads give only what a person has
    vouched for.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        *,
        user_id: Id = None,
        user_at: int | None = None,
        reviewed_only: bool = False,
    ) -> None:
        self._memory = memory.blocking() if isinstance(memory, AsyncMemory) else memory
        self._scope = split_scope(None, user_id=user_id)[0] or USUAL_SCOPE
        self._user_at, self._reviewed_only = user_at, reviewed_only

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads of a batch do not see its writes."""
        listed = list(ops)
        results = [self._read(op) for op in listed]
        for put in {(op.namespace, op.key): op for op in listed if isinstance(op, PutOp)}.values():
            self._put(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            hit = self._memory._get(_id_of(op.namespace, op.key), self._scope_of(op.namespace))
            is_wanted = hit and _is_item(hit) and (hit.reviewed or not self._reviewed_only)
            return StoredItem(**_fields_of(hit)) if hit and is_wanted else None
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._namespaces(op) if isinstance(op, ListNamespacesOp) else None

    def _put(self, op: PutOp) -> None:
        place = {"id": _id_of(op.namespace, op.key), "scope": self._scope_of(op.namespace)}
        if op.value is not None:
            metadata = {"namespace": op.namespace, "key": op.key}
            self._memory._write("add", text=_as_json(op.value), metadata=metadata, **place)
            return
        try:
            self._memory._write("delete", **place)
        except NotFound as error:
            if error.code != "unknown-id":
                raise

    def _search(self, op: SearchOp) -> list[SearchItem]:
        end = op.offset + op.limit
        hits = self._under(op.namespace_prefix, op.query, MAX_PAGE if op.filter else end)
        items = (SearchItem(**_fields_of(hit), score=hit.score) for hit in hits)
        wanted = (op.filter or {}).items()
        kept = (it for it in items if all(_meets(it.value.get(k), v) for k, v in wanted))
        return list(islice(kept, op.offset, end))

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((it.path for it in conditions if it.match_type == "prefix"), ())
        known = prefix[: prefix.index("*")] if "*" in prefix else prefix
        namespaces = {tuple(hit.metadata["namespace"]) for hit in self._under(known)}
        kept = (it for it in namespaces if all(_matches(it, each) for each in conditions))
        return sorted({it[: op.max_depth] for it in kept})[op.offset : op.offset + op.limit]

    def _under(
        self, prefix: Namespace, query: str | None = None, most: int = MAX_PAGE
    ) -> Iterable[Hit]:
        scope, filters = self._scope_of(prefix), {"namespace": {"prefix": prefix}}
        most = max(1, min(most, MAX_PAGE))
        if query:
            ranked = self._memory._search(query, scope, filters, most, self._reviewed_only)
            return filter(_is_item, ranked)
        return filter(_is_item, self._memory._list(scope, filters, self._reviewed_only, most))

    def _scope_of(self, namespace: Namespace) -> str:
        if self._user_at is None or len(namespace) <= self._user_at:
            return self._scope
        return split_scope(None, user_id=namespace[self._user_at])[0] or self._scope


def _as_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as cause:
        hint = "use only text, numbers, booleans, None, lists and dicts"
        raise InvalidRequest("usage", f"that cannot be stored as JSON: {cause}", hint) from cause


def _id_of(namespace: Iterable[str], key: str) -> str:
    return _as_json([*namespace, key])


def _is_item(hit: Hit) -> bool:
    """The scope may also hold memories that are no store's."""
    namespace, key = hit.metadata.get("namespace"), hit.metadata.get("key")
    return isinstance(namespace, list) and isinstance(key, str) and hit.id == _id_of(namespace, key)


def _fields_of(hit: Hit) -> dict[str, Any]:
    try:
        value = json.loads(hit.text)
    except ValueError:
        value = None
    # Python 3.10 does not read a time that ends in Z.
    time = datetime.fromisoformat(hit.updated_at.replace("Z", "+00:00"))
    return {
        "namespace": tuple(hit.metadata["namespace"]),
        "key": hit.metadata["key"],
        # A reviewer may have put plain words in its place.
        "value": value if isinstance(value, dict) else {"text": hit.text},
        "created_at": time,
        "updated_at": time,
    }


def _matches(namespace: Namespace, condition: MatchCondition) -> bool:
    path = condition.path
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(path)
    labels = zip(path, namespace[start:], strict=False)
    return len(path) <= len(namespace) and all(wanted in ("*", label) for wanted, label in labels)


def _meets(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and any(name.startswith("$") for name in wanted):
        return all(_compares(found, name, operand) for name, operand in wanted.items())
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(_meets(found.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list | tuple):
        is_as_long = isinstance(found, list) and len(found) == len(wanted)
        return is_as_long and all(map(_meets, found, wanted))
    return bool(found == wanted)


def _compares(found: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(found == operand) == (name == "$eq")
    if name not in ORDERS:
        hint = f"use $eq, $ne, {', '.join(ORDERS)}"
        raise InvalidRequest("bad-filter", f"{name!r} is no operator", hint)
    try:
        return ORDERS[name](float(found), float(operand))
    except (TypeError, ValueError):
        return False
