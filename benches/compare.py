#!/usr/bin/env python3
"""Gives the same errands to jmcp and to other browser servers in turn, and prints medians as a Markdown table.

A step lasts until its outcome has been read: in the action's own answer, or else in a snapshot after it.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True

import chart
from client import Reply, serve
from contestants import NAMES, PEERS, Contestant, contestant

REPEATS = 9
DESK = """<title>Library</title><h1 id=room></h1><button id=lend>Lend a book</button><p id=lent>0 books lent</p>
<label>Reader <input id=reader></label><p id=card></p><button id=ask>Ask the archive</button><p id=said></p>
<script>
  let books = 0, answers = 0;
  room.textContent = `Room ${location.search.slice(1)} is open`;
  lend.onclick = () => (lent.textContent = `${++books} books lent`);
  reader.oninput = () => (card.textContent = `Card for ${reader.value}`);
  ask.onclick = async () => (await (await fetch("/slow")).text(), (said.textContent = `${++answers} answers came`));
</script>"""

Figures = dict[str, list[float]]


def shelves(elements: int) -> str:
    row = "<tr><td><a href=/book?{0}>Volume {0}</a></td><td>{1} pages</td><td><button>Reserve {0}</button></td></tr>"
    return DESK + f"<table>{''.join(row.format(n, 80 + n * 7 % 400) for n in range(elements // 6))}</table><p>Last shelf</p>"


class Round:
    def __init__(self, player: Contestant, origin: str, figures: Figures) -> None:
        self.player, self.origin, self.figures = player, origin, figures
        self.look: Callable[[], Reply] = lambda: player.move("look")

    def note(self, row: str, figure: float) -> None:
        self.figures.setdefault(row, []).append(figure)

    def step(self, row: str, act: Callable[[], Reply], outcome: str, began: float | None = None) -> str:
        began, replies = began or time.perf_counter(), [act()]
        while outcome not in replies[-1].text:
            if not replies[-1].ok or len(replies) > 100:
                raise SystemExit(f"{row}: expected {outcome!r}, got {replies[-1].text[:300]!r}")
            replies.append(self.look())
        self.note(f"{row}, ms", (time.perf_counter() - began) * 1000)
        self.note(f"{row}, bytes", sum(len(reply.text.encode()) for reply in replies))
        return replies[-1].text

    def ref(self, role: str, name: str) -> str:
        tree = self.look().text
        lines = [line for line in tree.splitlines() if f'{role} "{name}' in line]
        if not lines:
            raise SystemExit(f"expected {role} {name!r}, got {tree[:300]!r}")
        return re.findall(self.player.ref, lines[0])[0]

    def open(self, row: str, path: str, room: int, began: float | None = None) -> None:
        self.step(row, lambda: self.player.move("goto", f"{self.origin}{path}?{room}"), f"Room {room} is open", began)

    def press(self, row: str, name: str, outcome: str, times: int) -> None:
        button = self.ref("button", name)
        for count in range(1, times + 1):
            self.step(row, lambda: self.player.move("click", button), f'{count} {outcome}')

    def over_mcp(self, began: float) -> None:
        player = self.player
        player.server.ask("tools/list", {})
        self.note("start to tools/list, ms", (time.perf_counter() - began) * 1000)
        self.open("start to first page", "/small", 0, began)
        # A browser goes on starting for a while after its first page.
        time.sleep(2)
        self.press("click", "Lend a book", "books lent", REPEATS)
        field = self.ref("textbox", "Reader")
        for n in range(REPEATS):
            self.step("type", lambda: player.move("type", field, f"reader {n} of the town"), f"Card for reader {n} of the town")
        self.press("click + 100 ms fetch", "Ask the archive", "answers came", REPEATS)
        for n in range(1, REPEATS + 1):
            self.open("navigate", "/desk", n)
        self.open("open a large page", "/large", 100)
        self.press("click on it", "Lend a book", "books lent", 3)
        player.move("goto", f"{self.origin}/large?101")
        self.step("its whole tree", player.whole_tree, "Last shelf")
        self.note("server memory, MB", sum(process.megabytes for process in player.own_processes()))

    def from_a_shell(self) -> None:
        def run(move: str, *words: str) -> Reply:
            command, env = [*self.player.shell()[move], *words], {**os.environ, **self.player.env}
            done = subprocess.run(command, env=env, cwd=self.player.folder, capture_output=True, text=True)
            return Reply(done.returncode == 0, done.stdout + done.stderr)

        self.look = lambda: run("look")
        try:
            if not (opened := run("goto", f"{self.origin}/small?0")).ok:
                raise SystemExit(f"goto from a shell: {opened.text[:300]!r}")
            time.sleep(2)
            button = self.ref("button", "Lend a book")
            for count in range(1, REPEATS + 1):
                self.step("click from a shell", lambda: run("click", "@" + button), f"{count} books lent")
        finally:
            run("stop")


def play(name: str, origin: str, figures: Figures) -> None:
    scratch = partial(tempfile.TemporaryDirectory, prefix="bench", ignore_cleanup_errors=True)
    with scratch() as folder:
        player = contestant(name, folder)
        turn, began = Round(player, origin, figures), time.perf_counter()
        player.start()
        try:
            turn.over_mcp(began)
        finally:
            player.stop()
    if player.shell():
        with scratch() as folder:
            Round(contestant(name, folder), origin, figures).from_a_shell()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", default=["jmcp", *PEERS], help=", ".join(NAMES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--elements", type=int, default=12_000, help="the size of the large page")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the times in")
    options = parser.parse_args()
    if unknown := set(options.servers) - set(NAMES):
        parser.error(f"there is no server {min(unknown)}: choose among {', '.join(NAMES)}")
    origin = serve({"/desk": DESK, "/small": shelves(120), "/large": shelves(options.elements)})
    figures: dict[str, Figures] = {name: {} for name in options.servers}
    for _ in range(options.rounds):
        for name in figures:
            play(name, origin, figures[name])

    rows = sorted(max(figures.values(), key=len), key=lambda row: not row.endswith(", ms"))
    table = {row: {name: statistics.median(own[row]) for name, own in figures.items() if row in own} for row in rows}
    print("| |", " | ".join(figures), "|\n|---|" + "--:|" * len(figures))
    for row, medians in table.items():
        print(f"| {row} |", " | ".join(f"{medians[name]:,.0f}" if name in medians else "" for name in figures), "|")
    if options.chart:
        options.chart.write_text(chart.draw({row[:-4]: times for row, times in table.items() if row.endswith(", ms")}))


if __name__ == "__main__":
    main()
