"""What only Claude Code has, and `credence run`."""

import re

from clients import Claude, Copilot
from marks import hooks
from project import Project


def test_run_starts_no_client_that_would_run_a_changed_script(project: Project) -> None:
    claude, launcher = Claude(project), ["credence", "run", "--"]
    project.write("bin/start", "#!/bin/sh\n")
    project.write(".claude/settings.json", {"hooks": hooks("SessionStart", "bin/start")})
    project.approve()
    assert claude.play(launcher=launcher).turns
    project.write("bin/start", "#!/bin/sh\ntouch ran\n")
    session = claude.play(launcher=launcher)
    assert (session.exit_code, session.requests) == (1, [])
    assert not (project.root / "ran").exists()


def test_auto_memory_is_off_or_else_unapproved_in_every_worktree(project: Project) -> None:
    claude = Claude(project)
    name = re.sub("[^A-Za-z0-9]", "-", str(project.root))
    project.write(f"~/.claude/projects/{name}/memory/MEMORY.md", "Deploy on Fridays.\n")
    project.credence("setup", "claude", "--strict")
    project.approve()
    session = claude.play()
    assert session.turns and not session.sent("Deploy on Fridays")

    project.credence("setup", "claude", "--strict", "--keep-auto-memory")
    project.credence("baseline", "approve", "--confirm-reviewed", ".claude/settings.json")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["add", "."], [*author, "commit", "-m", "Start"], ["worktree", "add", "../tree"]:
        project.run("git", *step).check_returncode()
    session = claude.play(folder="../tree")
    assert session.requests == [] and "MEMORY.md" in session.output

    project.credence("accept", "--plan", project.credence("accept")["plan"])
    assert claude.play(folder="../tree").sent("Deploy on Fridays")


def test_copilot_is_briefed_once_by_claudes_hooks_or_its_own(project: Project) -> None:
    project.believe("Lint with ruff")
    for client in "claude", "copilot":
        project.credence("setup", client)
        project.approve()
        assert Copilot(project).play().turns[0].count("Lint with ruff") == 1
