"""How each server is started, and what it calls the agent's moves."""

import json
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from client import ROOT, Process, Reply, Server, family, jmcp, kill, quiet_chromium

PEER_PACKAGES = ["@playwright/mcp@0.0.86", "chrome-devtools-mcp@1.13.0", "agent-browser@0.41.2"]
BROWSER_PROGRAM = re.compile(r"chromium|chrome$|crashpad|headless.shell")


def peer(program: str) -> str:
    """Installs the other servers the first time that one is needed."""
    folder = ROOT / "target/peers"
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", str(folder), *PEER_PACKAGES], check=True, stdout=2)
    path = folder / "node_modules" / program
    path.chmod(0o755)
    return str(path)


class Contestant:
    """`moves` gives each move's tool and its argument names, and `ref` finds a ref in a line of the tree."""

    moves: dict[str, tuple[str, ...]]
    ref: str
    command: list[str]
    server: Server

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.env: dict[str, str] = {}
        self.always: dict[str, object] = {}

    def start(self) -> None:
        self.server = Server(self.command, self.folder, self.env)

    def move(self, name: str, *values: object) -> Reply:
        tool, *names = self.moves[name]
        return self.server.call(tool, **dict(zip(names, values)), **self.always)

    def whole_tree(self) -> Reply:
        return self.move("look")

    def shell(self) -> dict[str, list[str]]:
        """The command for each move, if it has a command line."""
        return {}

    def own_processes(self) -> list[Process]:
        members = family(self.server.process.pid)
        return [member for member in members if not BROWSER_PROGRAM.search(member.command.split()[0])]

    def stop(self) -> None:
        members = family(self.server.process.pid)
        self.server.close()
        kill(members[1:])


class Jmcp(Contestant):
    ref = r"\[(e\d+)\]"
    moves = {"goto": ("goto", "url"), "look": ("snapshot",), "click": ("click", "ref"), "type": ("type", "ref", "text")}

    def __init__(self, folder: str, variant: str = "") -> None:
        super().__init__(folder)
        self.flags = ["--engine", variant]
        if variant in ("", "script"):
            self.flags = ["--browser-path", quiet_chromium(folder), "--tree", variant or "native"]
        self.command, self.env = [jmcp(), "serve", *self.flags], {"XDG_RUNTIME_DIR": folder}

    def whole_tree(self) -> Reply:
        return self.server.call("snapshot", max_chars=0)

    def shell(self) -> dict[str, list[str]]:
        names = {"goto": "goto", "click": "click", "look": "snapshot", "stop": "stop"}
        return {move: [jmcp(), *self.flags * (move == "goto"), name] for move, name in names.items()}

    def own_processes(self) -> list[Process]:
        return family(self.server.process.pid)[:1]


class Playwright(Contestant):
    ref = r"\[ref=(\w+)\]"
    moves = {
        "goto": ("browser_navigate", "url"),
        "look": ("browser_snapshot",),
        "click": ("browser_click", "target"),
        "type": ("browser_type", "target", "text"),
    }

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self.command = [peer(".bin/playwright-mcp"), "--headless", "--isolated", "--executable-path", quiet_chromium(folder)]


class DevTools(Contestant):
    ref = r"uid=(\w+)"
    moves = {
        "goto": ("navigate_page", "url"),
        "look": ("take_snapshot",),
        "click": ("click", "uid"),
        "type": ("fill", "uid", "value"),
    }

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self.command = [peer(".bin/chrome-devtools-mcp"), "--headless", "--isolated", "--viewport=1280x720"]
        self.command += ["--no-usage-statistics", "--no-performance-crux", "--executablePath", quiet_chromium(folder)]
        self.env, self.always = {"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"}, {"pageId": 1}


class AgentBrowser(Contestant):
    ref = r"ref=(e\d+)"
    moves = {
        "goto": ("agent_browser_open", "url"),
        "look": ("agent_browser_snapshot", "interactive"),
        "click": ("agent_browser_click", "selector"),
        "type": ("agent_browser_fill", "selector", "text"),
    }

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        processor = "x64" if platform.machine() == "x86_64" else "arm64"
        self.command = [peer(f"agent-browser/bin/agent-browser-{platform.system().lower()}-{processor}"), "mcp"]
        self.command += ["--tools", "all"]
        self.env = {
            "AGENT_BROWSER_EXECUTABLE_PATH": quiet_chromium(folder),
            "AGENT_BROWSER_SOCKET_DIR": folder,
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
        }

    def move(self, name: str, *values: object) -> Reply:
        if name != "look":
            return super().move(name, *values)
        reply = super().move(name, False)
        # The tree may come inside JSON, which it would be unfair to count.
        with suppress(ValueError, KeyError, TypeError):
            return Reply(reply.ok, json.loads(reply.text)["data"]["snapshot"])
        return reply

    def shell(self) -> dict[str, list[str]]:
        names = {"goto": "open", "click": "click", "look": "snapshot", "stop": "close"}
        return {move: [self.command[0], name] for move, name in names.items()}

    def daemons(self) -> list[Process]:
        """Each with all that is under it."""
        return [member for file in Path(self.folder).rglob("*.pid") for member in family(int(file.read_text()))]

    def own_processes(self) -> list[Process]:
        return list({*super().own_processes(), *self.daemons()[:1]})

    def stop(self) -> None:
        kill(self.daemons())
        super().stop()


PEERS = {"playwright": Playwright, "devtools": DevTools, "agent-browser": AgentBrowser}
NAMES = ["jmcp", "jmcp:script", "jmcp:firefox", "jmcp:lightpanda", "jmcp:camoufox", *PEERS]


def contestant(name: str, folder: str) -> Contestant:
    return PEERS[name](folder) if name in PEERS else Jmcp(folder, name.partition(":")[2])
