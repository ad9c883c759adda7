import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from credence import Memory

WRITER = """
import sys
from credence import Memory
memory = Memory("data")
for number in range(int(sys.argv[2])):
    print(memory.add(f"Note {number} of {sys.argv[1]}", user_id="ana").id, flush=True)
"""


def start_writer(name, notes):
    command = [sys.executable, "-c", WRITER, name, str(notes)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def stored_ids():
    with Memory("data") as memory:
        return {hit.id for hit in memory.list("ana")}


def test_threads_lose_nothing(memory):
    with ThreadPoolExecutor(16) as pool:
        added = pool.map(lambda number: memory.add(f"Note {number}", user_id="ana").id, range(200))
    assert set(added) == stored_ids() and len(stored_ids()) == 200


def test_two_processes_that_start_on_one_new_folder_share_one_ledger(credence):
    writers = [start_writer(name, 30) for name in "ab"]
    outputs = [writer.communicate(timeout=120) for writer in writers]
    assert [writer.returncode for writer in writers] == [0, 0], outputs
    assert {line for output, _ in outputs for line in output.split()} == stored_ids()
    assert len(stored_ids()) == 60 and credence("verify")["ok"]


def test_a_killed_parent_loses_nothing_and_leaves_no_server(credence):
    writer = start_writer("a", 1_000_000)
    acknowledged = {line.strip() for line in islice(writer.stdout, 20)}
    writer.kill()
    # The server has the writer's standard error, so this ends only once the server has too.
    writer.communicate(timeout=120)
    assert len(acknowledged) == 20 and acknowledged <= stored_ids() and credence("verify")["ok"]


def test_a_server_that_was_killed_is_started_again(memory):
    memory.add("Before", user_id="ana")
    process = memory._api.server._process
    process.kill()
    process.wait()
    assert [hit.text for hit in memory.list("ana")] == ["Before"]


def test_a_forked_child_has_its_own_server_and_leaves_its_parents(memory):
    parents = memory._api.server
    memory.add("Parent's", user_id="ana")
    if (child := os.fork()) == 0:
        try:
            memory.add("Child's", user_id="ana")
            memory.close()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert len(memory.list("ana")) == 2 and memory._api.server is parents
