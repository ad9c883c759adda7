import asyncio
import json
import pickle
import subprocess
from pathlib import Path

import pytest

from credence import (
    AsyncMemory,
    InvalidRequest,
    Memory,
    NotFound,
    Refused,
    Unauthorized,
    Unavailable,
)
from credence._server import _program


def texts(hits):
    return [hit.text for hit in hits]


def test_a_new_folder_needs_no_set_up_and_says_where_the_key_is(caplog):
    with Memory("deep/data") as memory:
        memory.add("Allergic to peanuts", user_id="ana")
        key = memory.reviewer_key
    assert key.is_file() and str(key) in caplog.text
    with Memory("deep/data") as memory:
        [hit] = memory.search("what food should I avoid?", user_id="ana")
        assert (hit.text, hit.reviewed, hit.user_id) == ("Allergic to peanuts", False, "ana")
        assert memory.search("bicycle", user_id="ana") == []
    assert caplog.text.count("started a ledger") == 1 and "credence model install" in caplog.text


def test_with_a_model_the_answer_comes_first_among_many_users_notes(memory, credence):
    credence("model", "install", str(Path(__file__).parents[2] / "target/model"))
    for number in range(15):
        memory.add("Must avoid some food", user_id=number)
    for text in ["Allergic to peanuts", "Works night shifts", "Has two bicycles"]:
        memory.add(text, user_id="ana")
    best = memory.search("what food should I avoid?", user_id="ana")[0]
    assert best.text == "Allergic to peanuts" and best.score > 0


def test_users_stay_apart_and_no_user_is_not_everybody(memory):
    memory.add("The shop likes cash")
    ana = memory.add("Ana likes tea", user_id="ana")
    memory.add("Bob likes coffee", metadata={"user_id": "bob"})
    memory.add("The planner likes lists", agent_id="planner")
    assert texts(memory.list()) == texts(memory.search("likes")) == ["The shop likes cash"]
    assert texts(memory.get_all(filters={"user_id": "bob"}))[1:] == ["Bob likes coffee"]
    assert memory.get(ana.id, user_id="bob") is None
    for call in [memory.delete, memory.history, memory.update]:
        with pytest.raises(NotFound):
            call(ana.id, user_id="bob")
    for user in ["", " ana", "*", ["ana", "bob"], "agent/planner"]:
        with pytest.raises(InvalidRequest):
            memory.search("likes", user_id=user)
    with pytest.raises(InvalidRequest):
        memory.list(filters={"OR": [{"user_id": "ana"}, {"user_id": "bob"}]})


def test_messages_metadata_and_filters(memory):
    chat = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "I ski"}]
    [skis] = memory.add(chat, user_id="ana", run_id="r1", metadata={"year": 2020})
    memory.add("I sail", user_id="ana", metadata={"year": 2024, "share": 0.1 + 0.2})
    assert memory.get(skis.id).metadata == {"year": 2020, "run_id": "r1", "role": "user"}
    assert texts(memory.list("ana", run_id="r1")) == texts(memory.list("ana", top_k=1)) == ["I ski"]
    [sails] = memory.search("I sail or ski", "ana", filters={"year": {"gt": 2020}})
    assert sails.metadata["share"] == 0.1 + 0.2
    memory.update(skis.id, metadata={"year": 2021})
    assert [hit.metadata["year"] for hit in memory.list("ana", run_id="r1")] == [2021]


def test_a_reviewed_memory_changes_only_through_a_reviewer(memory, credence):
    home = memory.add("Lives in Nice", user_id="ana")
    assert memory.update(home.id, "Lives in Lyon").outcome == "updated"
    assert memory.search("lives", "ana", reviewed_only=True) == []
    credence("promote", memory.get(home.id).belief_id, "--reason", "checked")
    change = memory.update(home.id, "Lives in Metz")
    assert change.awaits_review and memory.delete(home.id).awaits_review
    [hit] = memory.search("lives", "ana", reviewed_only=True)
    assert (hit.id, hit.text, hit.reviewed) == (home.id, "Lives in Lyon", True)
    assert [version.text for version in memory.history(home.id)] == [None, "Lives in Lyon", None]

    credence("erase", "--scope", "user:ana", "--reason", "asked to be forgotten")
    assert memory.list("ana") == [] and memory.get(home.id) is None


def test_a_shared_server_and_its_errors(memory, credence):
    token = credence("token", "new", "app", "--scope", "user:ana")["token"]
    command = [_program(), "-C", "data", "--json", "serve", "--listen", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            shared = Memory(url=url + "/", token=token + "\n", session="chat-é")
            shared.add("Likes tea")
            assert [hit.user_id for hit in shared.list()] == ["ana"]
            assert credence("log", "--session", "chat-é")["events"]
            with pytest.raises(Refused, match="held to user:ana"):
                shared.list("bob")
            credence("token", "revoke", "app")
            with pytest.raises(Unauthorized, match="credence token new"):
                shared.get("anything")
        finally:
            server.terminate()
    with pytest.raises(Unavailable, match="cannot reach"):
        shared.list()


@pytest.mark.parametrize(
    "arguments",
    [
        {"messages": " "},
        {"messages": 7},
        {"messages": "x" * 20_000},
        {"messages": "x" * 3_000_000},
        {"messages": "lone \ud800"},
        {"messages": "x", "metadata": {"when": object()}},
        {"messages": "x", "expires": "soon"},
        {"messages": "x", "infer": True},
        {"messages": [{"content": "fine"}, "not a message"]},
    ],
)
def test_bad_input_names_the_next_step_and_stores_nothing(memory, arguments):
    with pytest.raises(InvalidRequest) as raised:
        memory.add(**arguments)
    assert pickle.loads(pickle.dumps(raised.value)).hint and memory.list() == []


@pytest.mark.parametrize("place", [{}, {"path": {"llm": {}}}, {"url": "http://[", "token": "x"}])
def test_a_place_that_is_neither_folder_nor_url_is_refused(place):
    with pytest.raises(InvalidRequest):
        Memory(**place)


def test_a_folder_that_cannot_be_used_says_why():
    Path("data/.credence").mkdir(parents=True)
    Path("data/.credence/config.toml").write_text("ledger_id = 7")
    with pytest.raises(Unavailable, match="names no ledger"):
        Memory("data")


def test_the_async_twin():
    async def main():
        async with AsyncMemory("data") as memory:
            added = await asyncio.gather(*(memory.add(f"Note {n}", user_id=n) for n in range(8)))
            await memory.update(added[3].id, "Changed")
            await memory.delete(added[4].id)
            assert texts(await memory.search("changed", user_id=3)) == ["Changed"]
            assert await memory.list(4) == [] and len(await memory.history(added[3].id)) == 2
        with pytest.raises(Unavailable, match="closed"):
            await memory.get(added[0].id)

    asyncio.run(main())
