"""Runs each real client for one prompt, against the stand-in model.

Each has a dummy key, no telemetry and no update check, and trusts the project as its user would.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from model import Call, Json, Step, serve
from project import CLIENTS_FOLDER, Project

DUMMY_KEY = "not-a-real-key"


@dataclass(frozen=True)
class Session:
    # The bodies of all requests to the model, and of those that were an agent's turns.
    requests: list[str]
    turns: list[str]
    # What the client printed.
    output: str
    exit_code: int

    def sent(self, text: str) -> bool:
        return any(text in request for request in self.requests)


class Client(ABC):
    name: str
    # The options that go on with the project's last session.
    resume: Sequence[str]

    def __init__(self, project: Project) -> None:
        self.project = project

    def play(
        self,
        *steps: Step,
        prompt: str = "Hello.",
        options: Sequence[str] = (),
        launcher: Sequence[str] = (),
        folder: str = ".",
    ) -> Session:
        """Sends `prompt`. The model takes `steps` in turn, and then ends its turn."""
        with serve(steps) as model:
            command = self.prepare(model.url, prompt, options)
            run = self.project.run(*launcher, *command, folder=folder)
        return Session(model.requests, model.turns, run.stdout + run.stderr, run.returncode)

    def mcp(self, tool: str, arguments: Json) -> Call:
        """A call to a tool of the credence MCP server."""
        return Call(tool, arguments)

    def skill(self, name: str) -> list[Call]:
        """The calls that load a skill, if the client has a tool for that."""
        return []

    @abstractmethod
    def prepare(self, url: str, prompt: str, options: Sequence[str]) -> list[str]:
        """Points the client at the model, and gives the command that sends the prompt."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def read(self, path: str) -> Call: ...

    @abstractmethod
    def subagent(self, prompt: str) -> Call: ...


class Claude(Client):
    name = "claude"
    resume = ("--continue",)

    def prepare(self, url: str, prompt: str, options: Sequence[str]) -> list[str]:
        self.project.environment |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
        }
        if not (self.project.home / ".claude.json").exists():
            trust = {str(self.project.root): {"hasTrustDialogAccepted": True}}
            self.project.write("~/.claude.json", {"projects": trust})
        allowed = "--allowedTools=Bash,Read,Write,Edit,Skill,Agent,mcp__credence"
        return ["claude", allowed, "--permission-mode=default", *options, "-p", prompt]

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__credence__{tool}", arguments)

    def skill(self, name: str) -> list[Call]:
        return [Call("Skill", {"skill": name})]

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def read(self, path: str) -> Call:
        return Call("Read", {"file_path": str(self.project.root / path)})

    def subagent(self, prompt: str) -> Call:
        task = {"description": "Look", "prompt": prompt, "subagent_type": "general-purpose"}
        return Call("Agent", task | {"run_in_background": False})


class Codex(Client):
    name = "codex"
    resume = ("resume", "--last")

    def prepare(self, url: str, prompt: str, options: Sequence[str]) -> list[str]:
        self.project.environment["STAND_IN_KEY"] = DUMMY_KEY
        self.project.write(
            "~/.codex/config.toml",
            f"""model = "stand-in"
model_provider = "stand-in"
model_auto_compact_token_limit = 100000
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
projects."{self.project.root}".trust_level = "trusted"
[model_providers.stand-in]
name = "stand-in"
base_url = "{url}/v1"
env_key = "STAND_IN_KEY"
""",
        )
        # A person trusts new hooks in /hooks. This option is Codex's way to do so in a script.
        return ["codex", "exec", "--dangerously-bypass-hook-trust", *options, prompt]

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def read(self, path: str) -> Call:
        return self.shell(f"cat {path}")

    def subagent(self, prompt: str) -> Call:
        return Call("spawn_agent", {"message": prompt})


class Gemini(Client):
    name = "gemini"
    resume = ("--resume", "latest")

    def prepare(self, url: str, prompt: str, options: Sequence[str]) -> list[str]:
        self.project.environment |= {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.project.write("~/.gemini/settings.json", settings)
        self.project.write(
            "~/.gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"}
        )
        return ["gemini", "--model=gemini-2.5-pro", "--yolo", *options, "-p", prompt]

    def skill(self, name: str) -> list[Call]:
        return [Call("activate_skill", {"name": name})]

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def read(self, path: str) -> Call:
        return Call("read_file", {"file_path": path})

    def subagent(self, prompt: str) -> Call:
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})


class Copilot(Client):
    name = "copilot"
    resume = ("--continue",)

    def prepare(self, url: str, prompt: str, options: Sequence[str]) -> list[str]:
        self.project.environment |= {
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "claude-sonnet-4",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            # It unpacks itself here, once for all tests.
            "XDG_CACHE_HOME": str(CLIENTS_FOLDER / "cache"),
        }
        return ["copilot", *options, "-p", prompt]

    def skill(self, name: str) -> list[Call]:
        return [Call("skill", {"skill": name})]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, path: str) -> Call:
        return Call("view", {"path": str(self.project.root / path)})

    def subagent(self, prompt: str) -> Call:
        task = {"name": "look", "description": "Look", "prompt": prompt, "agent_type": "explore"}
        return Call("task", task | {"mode": "sync"})


CLIENTS: list[type[Client]] = [Claude, Codex, Gemini, Copilot]
