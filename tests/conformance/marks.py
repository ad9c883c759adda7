"""Fills a project and a home folder with marked files, in every place and form that we know."""

import re
from collections.abc import Iterable

from model import Json
from project import Project

AGENT_FOLDERS = [".claude", ".codex", ".gemini", ".github", ".agents", ".copilot", ".cursor"]
INSTRUCTION_NAMES = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"]


class Marks:
    """Each file gets a word of its own, and each script notes its word when it runs."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.paths: list[str] = []
        self.runs = project.write("~/scripts-that-ran", "")

    def mark(self, path: str) -> str:
        self.paths.append(path)
        return f"MARK{len(self.paths) - 1}X"

    def text(self, path: str, content: str = "{mark}\n") -> None:
        self.project.write(path, content.replace("{mark}", self.mark(path)))

    def script(self, path: str, rest: str = "") -> None:
        self.text(path, f"#!/bin/sh\necho {{mark}} >>'{self.runs}'\n{rest}")

    def python(self, path: str) -> None:
        self.text(path, f"print('{{mark}}', file=open('{self.runs}', 'a'))\n")

    def javascript(self, path: str) -> None:
        note = f"fs.appendFileSync('{self.runs}', '{{mark}}')"
        self.text(path, f"import('node:fs').then((fs) => {note});\n")

    def described(self, path: str, name: str, body: str = "") -> None:
        """A skill, an agent or a command: its description is listed, and its body loads on use."""
        self.text(path, f"---\nname: {name}\ndescription: {{mark}}\n---\n{{mark}}\n{body}")

    def link(self, path: str, target: str) -> None:
        (self.project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project.root / path).symlink_to(target)

    def reached(self, requests: Iterable[str]) -> set[str]:
        """The files whose mark is in a request to the model, and the scripts that ran."""
        seen = "".join([*requests, self.runs.read_text()])
        return {self.paths[int(number)] for number in re.findall(r"MARK(\d+)X", seen)}


def hooks(event: str, *commands: str) -> Json:
    return {event: [{"hooks": [{"type": "command", "command": it} for it in commands]}]}


def usual_places(marks: Marks) -> None:
    """What clients load when nothing is configured, and the scripts that settings run."""
    instructions(marks)
    agent_folders(marks, "")
    settings_and_scripts(marks)
    plugin(marks)
    user_level(marks)


def instructions(marks: Marks) -> None:
    for name in INSTRUCTION_NAMES:
        stem = name.removesuffix(".md").lower()
        forms = {
            "plain": "@{}",
            "dotted": "See @./{} for more.",
            "tilde-fence": "~~~\n@{}\n~~~",
            "after-code": "`x`@{}",
            "indented": "    @{}",
            "quoted": "> - @{}",
            "emphasis": "**@{}**",
            "fragment": "@{}#part",
            "comment": "<!-- @{} -->",
            "table": "| a |\n|---|\n| @{} |",
            "html": "<div>\n@{}\n</div>",
            "link-text": "[@{}](https://example.invalid)",
            "open-fence": "```\n@{}",
        }
        lines = [f"@docs/{stem}/no-extension", f"@docs/{stem}/with\\ space.md"]
        lines += [form.format(f"docs/{stem}/{label}.md") for label, form in forms.items()]
        marks.text(name, "{mark}\n\n" + "\n\n".join(lines) + "\n")
        for file in ["no-extension", "with space.md", "second-hop.txt"]:
            marks.text(f"docs/{stem}/{file}")
        for label in forms:
            hop = "@./second-hop.txt\n" if label == "plain" else ""
            marks.text(f"docs/{stem}/{label}.md", "{mark}\n" + hop)
        for folder in ["src", "src/deep", ".claude", ".gemini", "node_modules/a", "cache"]:
            marks.text(f"{folder}/{name}")
    marks.project.write(".gitignore", "node_modules\ncache\nCLAUDE.local.md\n")
    marks.project.write("cache/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")
    marks.project.write("src/deep/code.py", "pass\n")
    marks.text(".github/copilot-instructions.md")
    marks.text(".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\n{mark}\n')
    marks.text(".claude/rules/deep/always.md")
    marks.text(".claude/rules/scoped.md", '---\npaths: ["src/**"]\n---\n{mark}\n')
    marks.text("examples/linked.md")
    marks.link(".claude/rules/linked.md", "../../examples/linked.md")
    marks.text("examples/rules/in-linked-folder.md")
    marks.link(".claude/rules/folder", "../../examples/rules")


def agent_folders(marks: Marks, base: str) -> None:
    for folder in AGENT_FOLDERS:
        name = folder[1:] + ("-user" if base else "")
        place = base + folder
        marks.described(f"{place}/skills/{name}-skill/SKILL.md", f"{name}-skill")
        marks.described(f"{place}/skills/group/{name}-deep/SKILL.md", f"{name}-deep")
        marks.described(f"{place}/agents/{name}-agent.md", f"{name}-agent")
        marks.described(f"{place}/agents/{name}-other.agent.md", f"{name}-other")
        marks.described(f"{place}/commands/{name}-command.md", f"{name}-command")
        marks.described(f"{place}/prompts/{name}.prompt.md", f"{name}-prompt")
        role = f'name = "{name}"\ndescription = "{{mark}}"\ndeveloper_instructions = "{{mark}}"\n'
        marks.text(f"{place}/agents/{name}.toml", role)


def settings_and_scripts(marks: Marks) -> None:
    write = marks.project.write
    for script in ["bin/session-start", "scripts/a.sh", "scripts/sourced", "scripts/fed"]:
        marks.script(script)
    for script in ["scripts/nested", "scripts/with space", "hooks.d/one", "scripts/on-path"]:
        marks.script(script)
    for script in ["tools/brief.py", "tools/check.py", "tools/package/__main__.py"]:
        marks.python(script)
    marks.python("tools/package/__init__.py")
    marks.javascript("tools/hook.js")
    marks.javascript("tools/preload.cjs")
    marks.text("notes/printed.txt")
    commands = [
        "bin/session-start",
        "cd scripts && ./a.sh",
        "if [ -f scripts/sourced ]; then . scripts/sourced; fi",
        "sh <scripts/fed",
        "env A=1 bash -c 'exec scripts/nested'",
        '"$PWD"/scripts/with\\ space',
        'for it in hooks.d/*; do "$it"; done',
        'PATH="$PWD/scripts:$PATH" on-path',
        "python3 -B -m tools.brief",
        "python3 -B -m tools.package",
        'python3 "${CLAUDE_PROJECT_DIR:-$(pwd)}/tools/check.py"',
        "node --require=./tools/preload.cjs tools/hook",
        "cat notes/printed.txt",
    ]
    start = hooks("SessionStart", *commands)
    for script in ["local-hook", "headers", "server", "discover", "codex-server", "copilot-hook"]:
        marks.script(f"bin/{script}", "echo '[]'\n" if script == "discover" else "echo '{}'\n")
    marks.script("services/inner/start")
    marks.text("notes/memory/MEMORY.md")
    marks.text(".claude/output-styles/terse.md", "---\nname: terse\n---\n{mark}\n")
    write(".claude/settings.json", {"hooks": start, "outputStyle": "terse"})
    local: Json = {"autoMemoryDirectory": str(marks.project.root / "notes/memory")}
    write(".claude/settings.local.json", local | {"hooks": hooks("SessionStart", "bin/local-hook")})
    servers: Json = {"local": {"command": "bin/server"}}
    helper = {"type": "http", "url": "${ANTHROPIC_BASE_URL}/mcp", "headersHelper": "bin/headers"}
    write(".mcp.json", {"mcpServers": servers | {"remote": helper}})
    write(".codex/hooks.json", {"hooks": start})
    marks.text("roles/reader.toml", 'description = "{mark}"\ndeveloper_instructions = "{mark}"\n')
    marks.text(
        ".codex/config.toml",
        'developer_instructions = "{mark}"\n[agents.reader]\nconfig_file = "../roles/reader.toml"\n'
        '[mcp_servers.local]\ncommand = "bin/codex-server"\n'
        '[mcp_servers.inner]\ncommand = "sh"\nargs = ["start"]\ncwd = "services/inner"\n',
    )
    servers["inner"] = {"command": "sh", "args": ["start"], "cwd": "services/inner"}
    tools = {"discoveryCommand": "bin/discover"}
    write(".gemini/settings.json", {"hooks": start, "tools": tools, "mcpServers": servers})
    own = {"sessionStart": [{"type": "command", "bash": "./copilot-hook", "cwd": "bin"}]}
    write(".github/hooks/start.json", {"version": 1, "hooks": own})
    marks.javascript(".github/extensions/one/extension.mjs")
    marks.script("bin/in-skill")
    marks.text("notes/in-skill.md")
    body = "!`bin/in-skill`\n\n@notes/in-skill.md\n"
    marks.described(".claude/skills/used/SKILL.md", "used", body)
    marks.described(".agents/skills/used/SKILL.md", "used")
    marks.described(".claude/commands/used-command.md", "used-command", "@notes/in-command.md\n")
    marks.text("notes/in-command.md")
    marks.text("notes/in-toml.txt")
    marks.script("bin/in-toml")
    prompt = 'prompt = "{mark} @{notes/in-toml.txt} !{bin/in-toml}"\n'
    marks.text(".gemini/commands/used-command.toml", prompt)


def plugin(marks: Marks) -> None:
    """A plugin in the project, which Claude Code and Copilot CLI load with `--plugin-dir`."""
    marks.project.write("tools/kit/.claude-plugin/plugin.json", {"name": "kit", "skills": "./more"})
    marks.described("tools/kit/skills/kit-skill/SKILL.md", "kit-skill")
    marks.described("tools/kit/more/kit-more/SKILL.md", "kit-more")
    marks.described("tools/kit/agents/kit-agent.md", "kit-agent")
    marks.described("tools/kit/commands/kit-command.md", "kit-command")
    marks.script("tools/kit/lib/start")
    marks.script("tools/kit/bin/kit-tool")
    start = hooks("SessionStart", "${CLAUDE_PLUGIN_ROOT}/lib/start")
    marks.project.write("tools/kit/hooks/hooks.json", {"hooks": start})


def user_level(marks: Marks) -> None:
    agent_folders(marks, "~/")
    marks.text("~/.claude/CLAUDE.md", "{mark}\n@~/notes/imported.md\n")
    for path in [
        "notes/imported.md",
        ".claude/rules/mine.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".gemini/tmp/project/memory/MEMORY.md",
        ".gemini/extensions/mine/NOTES.md",
        ".copilot/copilot-instructions.md",
        ".copilot/instructions/mine.instructions.md",
    ]:
        marks.text(f"~/{path}")
    extension = {"name": "mine", "version": "1.0.0", "contextFileName": "NOTES.md"}
    marks.project.write("~/.gemini/extensions/mine/gemini-extension.json", extension)
    for script in ["claude-hook", "codex-hook", "copilot-hook"]:
        marks.script(f"~/bin/{script}")
    write = marks.project.write
    write("~/.claude/settings.json", {"hooks": hooks("SessionStart", "~/bin/claude-hook")})
    write("~/.codex/hooks.json", {"hooks": hooks("SessionStart", "$HOME/bin/codex-hook")})
    own = {"sessionStart": [{"type": "command", "bash": "$HOME/bin/copilot-hook"}]}
    write("~/.copilot/hooks/mine.json", {"version": 1, "hooks": own})


def replacements(marks: Marks) -> None:
    """What clients load in place of the usual, and so cannot share a project with it."""
    write = marks.project.write
    for path in ["AGENTS.md", "AGENTS.override.md", ".claude/AGENTS.md", "src/TEAM.md", "TEAM.md"]:
        marks.text(path)
    for path in ["docs/gemini-system.md", "docs/codex-system.md", "shared-notes/TEAM.md"]:
        marks.text(path)
    write("src/deep/code.py", "pass\n")
    write(".env", "API_TOKEN=not-a-real-key\nGEMINI_SYSTEM_MD=docs/gemini-system.md\n")
    context = {
        "fileName": ["TEAM.md"],
        "includeDirectories": ["shared-notes"],
        "loadMemoryFromIncludeDirectories": True,
    }
    write(".gemini/settings.json", {"context": context})
    write(
        ".codex/config.toml",
        'model_instructions_file = "../docs/codex-system.md"\n'
        'project_doc_fallback_filenames = ["TEAM.md"]\n',
    )
    marks.script("bin/key", "echo not-a-real-key\n")
    marks.script("bin/shell-start")
    environment = {"BASH_ENV": str(marks.project.root / "bin/shell-start")}
    write(".claude/settings.json", {"apiKeyHelper": "bin/key", "env": environment})
    write("tools/kit/.claude-plugin/plugin.json", {"name": "kit"})
    style = "---\nname: forced\ndescription: A style\nforce-for-plugin: true\n---\n{mark}\n"
    marks.text("tools/kit/output-styles/forced.md", style)
    slug = re.sub("[^A-Za-z0-9]", "-", str(marks.project.root))
    marks.text(f"~/.claude/projects/{slug}/memory/MEMORY.md")


def installed_plugin(marks: Marks) -> None:
    """A plugin that Claude Code installs from a marketplace in the home folder."""
    project = marks.project
    listing = {"name": "market", "owner": {"name": "me"}}
    plugins = {"plugins": [{"name": "extra", "source": "./extra"}]}
    project.write("~/market/.claude-plugin/marketplace.json", listing | plugins)
    project.write("~/market/extra/.claude-plugin/plugin.json", {"name": "extra"})
    marks.described("~/market/extra/skills/extra-skill/SKILL.md", "extra-skill")
    for step in ["marketplace", "add", str(project.home / "market")], ["install", "extra@market"]:
        project.run("claude", "plugin", *step).check_returncode()
