import asyncio
import random

import pytest
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from credence.langgraph import CredenceStore

LABELS = ["a", "ab", "ü b"]
KEYS = ["k", "K", " k", 'x"y']
FILTERS = [
    None,
    {"n": 1},
    {"n": {"$gte": 1, "$ne": 2}},
    {"n": {"$lt": 2}},
    {"inner": {"tag": "x"}},
    {"tags": ["x", None]},
    {"text": {"$eq": "Tea."}},
    {"absent": None},
]


def described(item):
    return item and (item.namespace, item.key, item.value)


def random_operation(dice):
    namespace = tuple(dice.choices(LABELS, k=dice.randint(1, 3)))
    key, tag = dice.choice(KEYS), dice.choice("xy")
    value = {"n": dice.randint(0, 3), "text": dice.choice(["tea", "Tea.", " a\nb ", "😀"])}
    value |= dice.choice([{}, {"inner": {"tag": tag, "more": 0.5}}, {"tags": [tag, None]}])
    prefix, wanted = namespace[: dice.randint(0, 2)], dice.choice(FILTERS)
    page = {"limit": dice.randint(0, 6), "offset": dice.randint(0, 2)}
    pattern = tuple(dice.choices([*LABELS, "*"], k=dice.randint(1, 2)))
    listing = dice.choice([{}, {"prefix": pattern}, {"suffix": pattern}, {"max_depth": 2}]) | page
    batch = [PutOp(namespace, key, value), GetOp(namespace, key), PutOp(namespace, key, {"n": 9})]

    def search(store):
        return sorted(map(described, store.search(prefix, filter=wanted, limit=500)), key=repr)

    return dice.choice(
        [
            *[lambda store: store.put(namespace, key, value)] * 4,
            lambda store: store.delete(namespace, key),
            lambda store: described(store.get(namespace, key)),
            lambda store: [described(result) for result in store.batch(batch)],
            search,
            lambda store: len(store.search(prefix, filter=wanted, **page)),
            lambda store: store.list_namespaces(**listing),
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_operations_give_what_langgraphs_own_store_gives(memory, seed):
    dice, ours, theirs = random.Random(seed), CredenceStore(memory), InMemoryStore()
    for step in range(300):
        operation = random_operation(dice)
        assert operation(ours) == operation(theirs), step
        # The manual lists this difference: a namespace with no items is not listed.
        for namespace in [name for name, items in theirs._data.items() if not items]:
            del theirs._data[namespace]
    assert len(ours.search((), limit=500)) > 30 and memory.list() == []


def test_a_users_items_are_that_users_scope(memory, credence):
    store = CredenceStore(memory, user_at=1)
    for user in ["ana", "bob"]:
        asyncio.run(store.aput(("memories", user), "drink", {"text": f"{user} drinks tea"}))
    assert store.search(("memories",), query="tea") == []
    [found] = store.search(("memories", "bob"), query="tea")
    assert found.value == {"text": "bob drinks tea"} and found.score > 0
    assert (
        CredenceStore(memory, user_at=1, reviewed_only=True).get(found.namespace, "drink") is None
    )
    credence("erase", "--scope", "user:bob", "--reason", "asked to be forgotten")
    assert [bool(store.get(("memories", user), "drink")) for user in ["ana", "bob"]] == [
        True,
        False,
    ]
