"""Times Credence beside mem0, at 1,000 memories of one user, with the same embedding model.

It needs this package, `mem0ai` and `sentence-transformers`, and it downloads the model.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from credence import Memory
from credence._server import _program

PEOPLE = ["I", "My sister", "Our neighbour", "My manager", "The coach", "A friend", "My son"]
LIKINGS = ["enjoys", "avoids", "collects", "is learning about", "sells", "photographs"]
THINGS = ["sailing", "jazz", "peanuts", "chess", "orchids", "trams", "pottery", "opera", "cheese"]
THINGS += ["comets", "maps", "bees", "kites", "glaciers", "poetry", "tennis", "curry", "violins"]
THINGS += ["ferns", "bridges", "owls", "novels", "tea", "clocks"]
NOTES = [f"{who} {verb} {what} at weekends" for who, verb, what in product(PEOPLE, LIKINGS, THINGS)]
QUESTIONS = [f"who {verb} {what}?" for verb, what in product(LIKINGS, THINGS)]
STARTS = 3


def open_memory(name: str, folder: str) -> Any:
    if name == "credence":
        return Memory(f"{folder}/credence")
    from mem0 import Memory as Mem0

    model = {"model": "sentence-transformers/all-MiniLM-L6-v2"}
    store = {"path": f"{folder}/mem0", "embedding_model_dims": 384, "on_disk": True}
    return Mem0.from_config(
        {
            "embedder": {"provider": "huggingface", "config": model},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": f"{folder}/history.db",
        }
    )


def search(memory: Any, question: str) -> None:
    found = memory.search(question, filters={"user_id": "ana"}, top_k=10)
    assert len(found["results"] if isinstance(found, dict) else found) == 10


def compare(work: str, turns: list[list[Callable[[], object]]], target: str) -> None:
    """The two take turns, so that both have the same machine."""

    def timed(call: Callable[[], object]) -> float:
        started = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - started)

    times = [[timed(call) for call in turn] for turn in turns]
    ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"| {work} | {ours:.1f} ms | {theirs:.1f} ms | {ours / theirs:.2f} | {target} |")


def main(folder: str) -> None:
    # mem0 makes a client for a language model at its start, and never calls it here.
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "OPENAI_API_KEY": "unused"}
    os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
    subprocess.run([_program(), "model", "install"], cwd=folder, check=True, capture_output=True)
    both = [open_memory(name, folder) for name in ("credence", "mem0")]
    print("| Work | Credence | mem0 | Ratio | Target |\n|---|---|---|---|---|")
    adds = [[partial(it.add, note, user_id="ana", infer=False) for it in both] for note in NOTES]
    compare("`add`", [list(turn) for turn in adds[:1000]], "1")
    compare("`search`, top 10", [[partial(search, it, q) for it in both] for q in QUESTIONS], "0.5")
    both[0].close()
    both[1].vector_store.client.close()
    start = partial(subprocess.run, check=True, capture_output=True)
    commands = [[sys.executable, __file__, name, folder] for name in ("credence", "mem0")]
    work = "Start Python, open, search once and exit"
    compare(work, [[partial(start, command) for command in commands]] * STARTS, "0.1")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        search(open_memory(*sys.argv[1:]), QUESTIONS[0])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(scratch)
