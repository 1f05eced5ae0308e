"""What the benchmarks share: an MCP client over standard input and output, a site on loopback, and processes."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import threading
import time
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"


class Reply(NamedTuple):
    ok: bool
    text: str


def jmcp() -> str:
    """The binary that JMCP names, or else a release build."""
    if "JMCP" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
        os.environ["JMCP"] = str(ROOT / "target/release/jmcp")
    return os.environ["JMCP"]


def quiet_chromium(folder: str) -> str:
    """A script that starts the same Chromium for every server, able to reach loopback only."""
    real = os.environ.get("BROWSER_PATH") or shutil.which("chromium") or shutil.which("google-chrome")
    if not real:
        raise SystemExit("No Chromium was found. Name one in BROWSER_PATH.")
    flags = [real, "--disable-background-networking", "--disable-component-update", LOOPBACK_ONLY]
    script = Path(folder, "chromium")
    script.write_text(f'#!/bin/sh\nexec {shlex.join(flags + ["--no-sandbox"] * (os.geteuid() == 0))} "$@"\n')
    script.chmod(0o755)
    return str(script)


class Server:
    """An MCP server as a child process. Any number of threads may call it."""

    def __init__(self, command: list[str], folder: str, env: dict[str, str] | None = None) -> None:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=folder, env={**os.environ, **(env or {})}, **pipes)
        self._ids, self._writing = itertools.count(1), threading.Lock()
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        threading.Thread(target=self._read, daemon=True).start()
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.ask("initialize", hello)
        self._write({"method": "notifications/initialized"})

    def _read(self) -> None:
        for message in map(json.loads, self.process.stdout or ()):
            if "method" not in message and message.get("id") in self._waiting:
                self._waiting.pop(message["id"]).set_result(message)

    def _write(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def ask(self, method: str, params: dict[str, Any], seconds: float = 120) -> dict[str, Any]:
        number = next(self._ids)
        answer = self._waiting[number] = Future()
        self._write({"id": number, "method": method, "params": params})
        return answer.result(seconds)

    def call(self, tool: str, /, seconds: float = 120, **arguments: Any) -> Reply:
        message = self.ask("tools/call", {"name": tool, "arguments": arguments}, seconds)
        result = message.get("result") or {"isError": True, "content": [{"text": str(message.get("error"))}]}
        return Reply(not result.get("isError"), "\n".join(part.get("text", "") for part in result["content"]))

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()


class Process(NamedTuple):
    pid: int
    parent: int
    megabytes: float
    command: str


def processes() -> list[Process]:
    listed = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,rss=,stat=,args="], text=True)
    rows = [line.split(None, 4) for line in listed.splitlines()]
    return [Process(int(row[0]), int(row[1]), int(row[2]) / 1024, row[-1]) for row in rows if row[3][0] != "Z"]


def family(root: int) -> list[Process]:
    """A process, and then all under it."""
    everyone = processes()
    found = [process for process in everyone if process.pid == root]
    for member in found:
        found.extend(process for process in everyone if process.parent == member.pid)
    return found


def kill(members: list[Process]) -> None:
    for member in members:
        try:
            os.kill(member.pid, 9)
        except ProcessLookupError:
            pass


def serve(pages: dict[str, str]) -> str:
    """Serves pages by their path, whatever the query, and gives the origin. /slow takes 100 ms."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            path = self.path.split("?")[0]
            time.sleep(0.1 * (path == "/slow"))
            body = ("<!doctype html><meta charset=utf-8><link rel=icon href=data:,>" + pages.get(path, "")).encode()
            head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nCache-Control: no-store\r\nContent-Length: {len(body)}"
            self.wfile.write(head.encode() + b"\r\n\r\n" + body)

    class Site(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_: Any) -> None:
            """A killed browser resets its connections."""

    site = Site(("127.0.0.1", 0), Handler)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{site.server_port}"
