#!/usr/bin/env python3
"""Mixed calls over several sessions, with the browser killed again and again.

Fails on a hang, a wrong answer, a process or folder left behind, or server memory that is high or grows.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

sys.dont_write_bytecode = True

from client import Process, Reply, Server, family, jmcp, kill, processes, quiet_chromium, serve

HANG_SECONDS = 40
MAX_MEGABYTES = 60
MAX_GROWTH_MEGABYTES = 5
PAGE = """<title>Stock</title><h1></h1><button>Add</button><p id=total>Total 0 units</p>
<label>Note <input></label><p id=echo></p><a href=/>Home</a>
<table><tr><th>Shelf<th>Keeper<tr><td>Top<td id=keeper><tr><td>Bottom<td>Nobody</table>
<script>
  window.count = 0;
  document.querySelector("h1").textContent = "Owner " + location.search.slice(4);
  keeper.textContent = location.search.slice(4);
  document.querySelector("button").onclick = () => {
    total.textContent = `Total ${++count} units`;
    console.log("added", count);
    fetch("/saved?" + count);
  };
  document.querySelector("input").oninput = ({ target }) => (echo.textContent = "Saw " + target.value);
</script>"""


class Soak:
    def __init__(self, server: Server, calls: int, kill_every: int) -> None:
        self.server, self.calls, self.kill_every = server, calls, kill_every
        self.origin, self.lock = serve({"/": PAGE}), threading.Lock()
        self.made = self.kills = self.losses = 0
        self.slowest = 0.0
        self.wrong: list[str] = []
        self.megabytes: list[float] = []
        self.started: list[Process] = []

    def count_call(self) -> None:
        with self.lock:
            self.made += 1
            if self.made % self.kill_every == 0:
                server, *others = family(self.server.process.pid)
                self.megabytes.append(round(server.megabytes, 1))
                self.started += others
                self.kills += 1
                kill([process for process in others if "watchdog" not in process.command])
                print(f"{self.made} calls, {server.megabytes:.1f} MB", file=sys.stderr)

    def record_flow(self) -> None:
        steps = [("goto", {"url": f"{self.origin}/?by=first"}), ("type", {"name": "Note", "text": "second"})]
        for tool, arguments in [*steps, ("flow", {"action": "save", "path": "note.json", "vars": ["OWNER=first"]})]:
            if not (reply := self.server.call(tool, **arguments)).ok:
                raise SystemExit(reply.text)
        self.server.call("close_session")

    def work(self, name: str) -> None:
        """Each answer must show this session's own page as it has left it, or tell of a kill that happened."""
        chance, owner, count, kills_at_open, tabs = random.Random(name), "", 0, 0, 0
        tool = ""
        while self.made < self.calls:
            word = f"{name}x{chance.randrange(10**6)}x"
            moves = [
                ("goto", {"url": f"{self.origin}/?by={word}"}, f"Owner {word}"),
                ("open_tab", {"url": f"{self.origin}/?by={word}"}, f"Owner {word}"),
                ("click", {"name": "Add"}, f"Total {count + 1} units"),
                ("type", {"name": "Note", "text": word}, f"Saw {word}"),
                ("snapshot", {}, f"Total {count} units"),
                ("markdown", {}, f"Owner {owner}"),
                ("evaluate", {"expression": "location.search + count"}, f"?by={owner}{count}"),
                ("links", {}, "Home"),
                ("network_requests", {"filter": owner}, owner),
                ("stats", {}, owner),
                ("extract", {}, owner),
                ("audit", {}, f"{owner}\nno <meta name=viewport>"),
                ("batch", {"steps": [{"tool": "click", "args": {"name": "Add"}}] * 2}, f"Total {count + 2} units"),
                ("flow", {"action": "run", "path": "note.json", "vars": [f"OWNER={word}"]}, word),
                ("handoff", {"message": word}, "http://127.0.0.1"),
                ("close_session", {}, "closed session"),
            ]
            weights = [6, 0.4 * (tabs < 3), 20, 14, 14, 10, 14, 6, 6, 6, 5, 3, 5, 3, 0.3, 0.4]
            if tool == "handoff":
                tool, arguments, wanted = moves[-1]
            else:
                tool, arguments, wanted = chance.choices(moves, weights)[0] if owner else moves[0]
            kills, began = self.kills, time.monotonic()
            self.count_call()
            reply: Reply = self.server.call(tool, HANG_SECONDS, session=name, **arguments)
            self.slowest = max(self.slowest, time.monotonic() - began)
            if reply.ok and wanted in reply.text:
                count += {"click": 1, "batch": 2}.get(tool, 0)
                if tool in ("goto", "open_tab", "flow"):
                    owner, count, kills_at_open, tabs = word, 0, kills, tabs + (tool == "open_tab")
                if tool == "close_session":
                    owner, tabs = "", 0
                continue
            if not reply.ok and self.kills != kills_at_open:
                self.losses += 1
            else:
                self.wrong.append(f"{tool} {arguments}: {reply.text[:300]}")
            owner, tabs = "", 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--sessions", type=int, default=8)
    parser.add_argument("--kill-every", type=int, default=1_000)
    parser.add_argument("--engine", default="chromium")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="soak") as folder, tempfile.TemporaryDirectory(prefix="soak") as scratch:
        browser = ["--browser-path", quiet_chromium(folder)] if options.engine == "chromium" else []
        server = Server([jmcp(), "serve", "--engine", options.engine, *browser], folder, {"TMPDIR": scratch})
        soak, began = Soak(server, options.calls, options.kill_every), time.monotonic()
        try:
            soak.record_flow()
            with ThreadPoolExecutor(options.sessions) as pool:
                list(pool.map(soak.work, [f"s{number}" for number in range(options.sessions)]))
            started = {(process.pid, process.command) for process in soak.started + family(server.process.pid)}
        finally:
            server.close()
        time.sleep(1)
        left = [process.command for process in processes() if (process.pid, process.command) in started]
        left += os.listdir(scratch)
    growth = max(soak.megabytes) - soak.megabytes[0]
    report = {"calls": soak.made, "seconds": round(time.monotonic() - began), "kills": soak.kills}
    report |= {"calls that told of a kill": soak.losses, "slowest call, s": round(soak.slowest, 1)}
    print(json.dumps({**report, "server MB": soak.megabytes, "wrong": soak.wrong, "left": left}, indent=1))
    return int(bool(soak.wrong or left) or max(soak.megabytes) >= MAX_MEGABYTES or growth > MAX_GROWTH_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
