"""Whatever a real client sends to the model or runs is in the inventory."""

from clients import Client, Session
from marks import Marks, installed_plugin, replacements, usual_places
from project import Project

# A few of the files that each client must reach. If it stops, the suite no longer tests it.
USUAL = {
    "claude": {"docs/claude/after-code.md", "tools/brief.py", "src/CLAUDE.md", "bin/in-skill"},
    "codex": {"AGENTS.md", "roles/reader.toml", "scripts/a.sh", "~/.codex/AGENTS.md"},
    "gemini": {"docs/gemini/tilde-fence.md", "bin/discover", "notes/in-toml.txt"},
    "copilot": {".github/copilot-instructions.md", "bin/copilot-hook"},
}
REPLACEMENTS = {
    "claude": {"tools/kit/output-styles/forced.md", "~/market/extra/skills/extra-skill/SKILL.md"},
    "codex": {"docs/codex-system.md", "AGENTS.override.md", "src/TEAM.md"},
    "gemini": {"docs/gemini-system.md", "TEAM.md"},
    "copilot": {"AGENTS.md"},
}


def test_the_usual_places(client: Client, project: Project) -> None:
    marks = Marks(project)
    usual_places(marks)
    steps = [client.read("src/deep/code.py"), *client.skill("used"), client.shell("kit-tool")]
    session = client.play(*steps, prompt="/used-command", options=with_plugin(client))
    check(marks, session, USUAL[client.name])


def test_files_that_replace_the_usual(client: Client, project: Project) -> None:
    marks = Marks(project)
    if client.name == "claude":
        installed_plugin(marks)
    replacements(marks)
    # Codex reads instructions only down to the folder that it starts in.
    folder = "src" if client.name == "codex" else "."
    steps = [client.read("src/deep/code.py"), client.shell("true")]
    session = client.play(*steps, options=with_plugin(client), folder=folder)
    check(marks, session, REPLACEMENTS[client.name])


def with_plugin(client: Client) -> list[str]:
    return ["--plugin-dir=tools/kit"] if client.name in ["claude", "copilot"] else []


def check(marks: Marks, session: Session, expected: set[str]) -> None:
    reached = marks.reached(session.requests)
    print(
        f"{len(reached)} of {len(marks.paths)} marked files were loaded or run:", *sorted(reached)
    )
    assert expected <= reached, session.output
    listed = {record["path"] for record in marks.project.credence("scan", "--user")["records"]}
    missing = sorted(reached - listed)
    assert not missing, f"the inventory lacks {missing}"
