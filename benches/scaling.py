#!/usr/bin/env python3
"""Times jmcp on pages that grow in elements, in depth and in frames, and prints medians as a Markdown table."""

import argparse
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable

sys.dont_write_bytecode = True

from client import Server, jmcp, quiet_chromium, serve

COUNTER = """<button onclick="nextSibling.textContent = `Counted ${window.n = (window.n ?? 0) + 1}`">Count</button><p>Ready</p>"""
ROW = "<tr><td><a href=/book?{0}>Volume {0}</a></td><td>On a shelf</td><td><button>Reserve {0}</button></td></tr>"
# The HTML parser nests no deeper than 512.
NEST = """<div id=nest>{0}</div><script>
  let inner = nest;
  for (let level = 0; level < {1}; level++) {{
    const outer = document.createElement("div");
    outer.append(inner);
    inner = outer;
  }}
  document.body.append(inner);
</script>"""

Page = Callable[[int], str]
KINDS: dict[str, tuple[Page, list[int]]] = {
    "elements": (lambda size: f"<table>{''.join(map(ROW.format, range(size // 6)))}</table>{COUNTER}", [12_000, 120_000]),
    "levels": (lambda size: NEST.format(COUNTER, size), [50, 250, 1_000]),
    "frames": (lambda size: "<iframe src=/frame height=40></iframe>" * size + COUNTER, [5, 40]),
}


def play(server: Server, url: str, times: dict[str, list[float]]) -> None:
    def step(column: str, outcome: str, tool: str, **arguments: str) -> str:
        began = time.perf_counter()
        reply = server.call(tool, 120, **arguments)
        times[column].append((time.perf_counter() - began) * 1000)
        if not reply.ok or outcome not in reply.text:
            raise SystemExit(f"{url}, {column}: expected {outcome!r}, got {reply.text[:300]!r}")
        return reply.text

    step("goto, ms", "200", "goto", url=url)
    answer = step("first click by name, ms", "Counted 1", "click", name="Count")
    ref = answer.split("[")[1].split("]")[0]
    for count in range(2, 5):
        step("click by ref, ms", f"Counted {count}", "click", ref=ref)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=KINDS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--engine", default="chromium")
    options = parser.parse_args()
    kinds = [options.only] if options.only else KINDS
    pages = {f"/{size}-{kind}": KINDS[kind][0](size) for kind in kinds for size in KINDS[kind][1]}
    origin = serve({**pages, "/frame": "<a href=/>A frame</a>"})
    table: dict[str, dict[str, list[float]]] = {path: defaultdict(list) for path in pages}
    with tempfile.TemporaryDirectory(prefix="bench", ignore_cleanup_errors=True) as folder:
        browser = ["--browser-path", quiet_chromium(folder)] if options.engine == "chromium" else []
        server = Server([jmcp(), "serve", "--engine", options.engine, *browser], folder)
        try:
            for path, times in table.items():
                for _ in range(options.rounds):
                    # Neither the browser's start nor the end of the last page is to count.
                    server.call("goto", url=origin + "/frame")
                    time.sleep(1)
                    play(server, origin + path, times)
        finally:
            server.close()
    columns = list(next(iter(table.values())))
    print("| Page |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for path, times in table.items():
        size, kind = path[1:].split("-")
        print(f"| {int(size):,} {kind} |", " | ".join(f"{statistics.median(times[c]):,.0f}" for c in columns), "|")


if __name__ == "__main__":
    main()
