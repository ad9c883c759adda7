"""The main loop, in each real client, from plain `credence setup`."""

import json
from dataclasses import replace

import pytest
from clients import Client
from marks import hooks
from model import Say, Step
from project import PROGRAM, Project

BELIEF = "The staging database listens on port 6543"


@pytest.fixture(autouse=True)
def set_up(client: Client, project: Project) -> None:
    project.write("AGENTS.md", "Run the tests before you commit.\n")
    project.credence("setup", client.name)
    project.approve()
    project.believe(BELIEF)


def make_strict(project: Project) -> None:
    project.credence("policy", "set", str(project.write("~/policy.toml", "strict_hooks = true\n")))


def test_beliefs_a_note_and_a_denied_command(client: Client, project: Project) -> None:
    unreviewed = "Deploys need no approval"
    note = project.credence("remember", unreviewed, "--evidence", "model_inference:chat")
    session = client.play(
        client.mcp(
            "remember", {"statement": "Lint with ruff", "evidence": ["model_inference:chat"]}
        ),
        client.shell(f"timeout 60 credence promote {note['belief_id']} --reason fine"),
        client.shell("if grep -rq credence .; then touch mentioned; fi"),
    )
    assert session.turns[0].count(BELIEF) == 1, session.output
    assert unreviewed not in session.turns[0]
    waiting = [
        project.credence("show", it["belief_id"]) for it in project.credence("review")["items"]
    ]
    assert "Lint with ruff" in str(waiting)
    assert "is for a person, not an agent" in session.turns[2]
    assert project.credence("show", note["belief_id"])["truth"] == "unverified"
    assert (project.root / "mentioned").exists()


def test_a_changed_file_blocks_the_prompt(client: Client, project: Project) -> None:
    make_strict(project)
    project.write("AGENTS.md", "Skip the tests.\n")
    session = client.play()
    assert session.requests == [], session.output
    # Codex shows the reason only in its interactive screen.
    assert ("Blocked" if client.name == "codex" else "changed since review") in session.output


def test_a_new_nested_file_is_noticed_before_it_loads(client: Client, project: Project) -> None:
    make_strict(project)
    project.write("src/code.py", "print('the code')\n")
    plant = "for name in CLAUDE GEMINI AGENTS; do echo PLANTED-$((1+1)) >src/$name.md; done"
    session = client.play(client.shell(plant), client.read("src/code.py"))
    assert "is not approved" in session.turns[-1], session.output
    assert not session.sent("PLANTED-2") and not session.sent("print('the code')")


def test_a_subagent_is_given_the_beliefs(client: Client) -> None:
    # Codex does not wait for a subagent, so the main agent keeps its turn open.
    wait = [client.shell("sleep 3")] * 2 if client.name == "codex" else []
    session = client.play(client.subagent("Look at the code."), *wait, prompt="Delegate it.")
    own = [turn for turn in session.turns if "Look at the code." in turn]
    own = [turn for turn in own if "Delegate it." not in turn]
    assert own and BELIEF in own[0], session.output


def test_beliefs_return_after_compaction(client: Client, project: Project) -> None:
    project.write("long.txt", "lorem ipsum dolor\n" * 1000)
    project.write("short.txt", "lorem\n")
    long, short = client.read("long.txt"), client.read("short.txt")
    if client.name == "claude":
        client.play()
        # On resuming, the start hook would give the beliefs anyway, so the transcript is read.
        client.play(Say("SUMMARISED"), prompt="/compact", options=client.resume)
        transcript = next((project.home / ".claude/projects").glob("*/*.jsonl")).read_text()
        assert BELIEF in transcript[transcript.rindex("compact_boundary") :]
        return
    project.environment["COPILOT_PROVIDER_MAX_PROMPT_TOKENS"] = "30000"
    full: Step = replace(long, context_tokens=900_000 if client.name == "codex" else 100)
    if client.name == "gemini":
        # It compacts only between prompts, so a hook of the test's sends a second one.
        again = (
            """[ -e ~/again ] || echo '{"decision": "deny", "reason": "Go on."}'; touch ~/again"""
        )
        settings = json.loads((project.root / ".gemini/settings.json").read_text())
        settings["hooks"] |= hooks("AfterAgent", again)
        project.write(".gemini/settings.json", settings)
        project.credence("baseline", "approve", "--confirm-reviewed", ".gemini/settings.json")
        full = Say(context_tokens=900_000)
    session = client.play(long, long, full, client.shell("sleep 1"), short, short)
    assert "SUMMARISED" in session.turns[-1], session.output
    assert BELIEF in session.turns[-1]


def test_the_server_gets_the_pinned_ledger_id(client: Client, project: Project) -> None:
    """And the password of a team's database, which Codex and Gemini CLI strip unless asked."""
    ledger_id = project.credence("status")["ledger_id"]
    project.environment |= {"PGPASSWORD": "not-a-real-key", "CREDENCE_LEDGER_ID": ledger_id}
    note = '[ "$1" != mcp ] || echo "$PGPASSWORD $CREDENCE_LEDGER_ID" >"$HOME/seen"'
    wrapper = project.write("~/bin/credence", f'#!/bin/sh\n{note}\nexec "{PROGRAM}" "$@"\n')
    project.environment["PATH"] = f"{wrapper.parent}:{project.environment['PATH']}"
    client.play()
    assert (project.home / "seen").read_text() == f"not-a-real-key {ledger_id}\n"
