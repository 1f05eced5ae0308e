#!/usr/bin/env python3
"""Plays Camoufox on descriptors 3 and 4, as strictly as Juggler does.

It runs no JavaScript. Each page shows its own address and is otherwise empty, and the key F2 opens a prompt.
Going to an address with "switch" in it moves the page to a new process.

Files beside the link by which it is started:
  launch.json   written: what it was started with
  calls.jsonl   written: each call, and each error
  orders.json   read at each call: "lacks" names a field that this build does not know, and
                "hangs" keeps it running when its input ends
"""

from __future__ import annotations

import itertools
import json
import os
import signal
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(sys.argv[0]).parent
COMMANDS: Json = json.loads((Path(__file__).resolve().parents[1] / "protocol/juggler.json").read_text())["commands"]
# The parameters in which null undoes a setting.
NULLABLE = {
    "colorScheme", "credentials", "downloadOptions", "locale", "override", "timezoneId", "userAgent",
    "viewport", "viewportSize",
}
FRAME = "mainframe-1"
NO_REPLY: Json = {}
OUTPUT = os.fdopen(4, "wb")


class Refusal(Exception):
    pass


def send(message: Json) -> None:
    present = {name: value for name, value in message.items() if value is not None}
    OUTPUT.write(json.dumps(present).encode() + b"\0")
    OUTPUT.flush()


def orders() -> Json:
    file = HERE / "orders.json"
    return json.loads(file.read_text()) if file.exists() else {}


def nulls(value: Any, path: str) -> Iterator[str]:
    if value is None:
        yield path
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from nulls(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from nulls(inner, f"{path}[{index}]")


def check(method: str, params: Json) -> None:
    if method not in COMMANDS:
        raise Refusal(f"ERROR: method '{method}' is not supported")
    known = set(COMMANDS[method].get("params", [])) - {orders().get("lacks")}
    for name, value in params.items():
        faults = [] if value is None and name in NULLABLE else list(nulls(value, name))
        # The arguments of a function may be anything.
        if name not in known or (faults and name != "args"):
            path = faults[0] if faults else name
            raise Refusal(
                f"ERROR: failed to call method '{method}' with parameters {json.dumps(params, indent=2)}\n"
                f'Unexpected "<root>.{path}" - {json.dumps(value)}'
            )


@dataclass
class Page:
    session: str
    world_names: list[str]
    url: str = "about:blank"
    documents: int = 0
    last_context: int = 0
    bridge: int | None = None
    answer: str = ""
    # Calls that wait for the prompt. None while there is none.
    held: list[Json] | None = None

    def emit(self, method: str, params: Json | None = None) -> None:
        send({"method": method, "params": params, "sessionId": self.session})

    def contexts(self) -> dict[str, str]:
        first = self.last_context - len(self.world_names) + 1
        return {f"id-{number}": name for number, name in enumerate(self.world_names, first) if number > 0}

    def enter_process(self) -> None:
        self.last_context = 0
        self.emit("Page.frameAttached", {"frameId": FRAME})
        self.emit("Runtime.executionContextsCleared", {})

    def commit(self, url: str, navigation: str) -> None:
        for context in self.contexts():
            self.emit("Runtime.executionContextDestroyed", {"executionContextId": context})
        self.url, self.bridge = url, None
        self.documents += 1
        self.last_context += len(self.world_names)
        for context, name in self.contexts().items():
            about = {"frameId": FRAME, "name": name}
            self.emit("Runtime.executionContextCreated", {"executionContextId": context, "auxData": about})
        self.emit("Page.navigationCommitted", {"frameId": FRAME, "navigationId": navigation, "url": url, "name": ""})

    def load(self, url: str, is_new_process: bool) -> None:
        navigation = self.next_navigation()
        self.emit("Page.navigationStarted", {"frameId": FRAME, "navigationId": navigation})
        if is_new_process:
            self.enter_process()
        self.commit(url, navigation)
        if is_new_process:
            self.emit("Page.ready")
        for name in ("DOMContentLoaded", "load"):
            self.emit("Page.eventFired", {"frameId": FRAME, "name": name})

    def next_navigation(self) -> str:
        return f"nav-{self.documents}"

    def call_function(self, params: Json) -> Any:
        """Plays the driver's bridge.js."""
        if not self.contexts().get(params["executionContextId"]):
            raise Refusal(f"No named world has the id {params['executionContextId']}")
        number, *given = (argument.get("value") for argument in params["args"])
        if not given:
            self.bridge = self.bridge or number
            return self.bridge
        if number != self.bridge:
            return None
        if given[0] == "call":
            return [json.dumps(self.help_with(json.loads(given[1])["method"]))]
        return ""

    def help_with(self, method: str) -> Any:
        """Plays the in-page helper."""
        root, text = {"$node": 1}, {"$node": 2}
        survey = {
            "token": f"document-{self.documents}", "number": 1, "changes": 0, "title": "", "elements": 1, "scripted": False,
            "invalid": [], "anew": True, "root": root, "marks": [], "hosts": [], "removed": [], "volatile": [],
        }
        return {
            "collectChanges": survey,
            "pulse": {"changes": 0, "stirred": False, "animating": False, "parsing": False},
            "readTree": [[root, "", "", [text]], [text, "text", f"Shown at {self.url}{self.answer}", []]],
            "visibleListeners": [],
        }.get(method)


class Browser:
    def __init__(self) -> None:
        self.numbers = itertools.count(1)
        self.pages: dict[str, Page] = {}
        self.world_names: dict[str | None, list[str]] = {}

    def receive(self, call: Json) -> None:
        reply = {"id": call["id"], "sessionId": call.get("sessionId")}
        record(call)
        try:
            check(call["method"], call.get("params", {}))
            if call["method"].startswith("Browser.") == ("sessionId" in call):
                raise Refusal(f"{call['method']} was sent to the wrong session")
            result = self.page_call(call, reply) if "sessionId" in call else self.root_call(call)
        except Refusal as refusal:
            record({"error": str(refusal)})
            for stream in (sys.stdout, sys.stderr):
                print(refusal, file=stream, flush=True)
            send({**reply, "error": {"message": str(refusal), "data": str(refusal)}})
        else:
            if result is not NO_REPLY:
                send({**reply, "result": result})

    def root_call(self, call: Json) -> Json | None:
        method, params = call["method"], call.get("params", {})
        context = params.get("browserContextId")
        if method == "Browser.enable" and params["attachToDefaultContext"] and "about:blank" in sys.argv:
            self.open_page(None)
        elif method == "Browser.getInfo":
            return {"version": "Firefox/152.0.4", "userAgent": ""}
        elif method == "Browser.createBrowserContext":
            return {"browserContextId": f"context-{next(self.numbers)}"}
        elif method == "Browser.setInitScripts":
            self.world_names[context] = [script["worldName"] for script in params["scripts"]]
        elif method == "Browser.newPage":
            return {"targetId": self.open_page(context)}
        elif method == "Browser.getCookies":
            return {"cookies": []}
        elif method == "Browser.close":
            sys.exit()
        return None

    def open_page(self, context: str | None) -> str:
        """Everything about the page is told before the call that asked for it is answered."""
        number = next(self.numbers)
        page = Page(f"session-{number}", ["", *self.world_names.get(context, [])])
        self.pages[page.session] = page
        info = {"targetId": f"target-{number}", "type": "page", **({"browserContextId": context} if context else {})}
        send({"method": "Browser.attachedToTarget", "params": {"sessionId": page.session, "targetInfo": info}})
        page.enter_process()
        page.load("about:blank", is_new_process=False)
        page.emit("Page.ready")
        return info["targetId"]

    def page_call(self, call: Json, reply: Json) -> Json | None:
        method, params = call["method"], call.get("params", {})
        page = self.pages.get(call["sessionId"])
        if page is None:
            raise Refusal(f"No session has the id {call['sessionId']}")
        if method == "Page.close":
            del self.pages[page.session]
            send({"method": "Browser.detachedFromTarget", "params": {"sessionId": page.session}})
        elif method == "Page.handleDialog":
            held, page.held = page.held or [], None
            page.answer = f" to {params.get('promptText')}" if params["accept"] else ""
            page.emit("Page.dialogClosed", {"dialogId": params["dialogId"]})
            send(reply)
            send({"id": held[0]["id"], "sessionId": page.session})
            for waiting in held[1:]:
                self.receive(waiting)
            return NO_REPLY
        elif page.held is not None:
            page.held.append(call)
            return NO_REPLY
        elif method == "Page.dispatchKeyEvent" and (params["type"], params["key"]) == ("keydown", "F2"):
            page.held = [call]
            page.emit("Page.dialogOpened", {"dialogId": "dialog-1", "type": "prompt", "message": "For whom?"})
            return NO_REPLY
        elif method == "Page.navigate":
            send({**reply, "result": {"navigationId": page.next_navigation()}})
            page.load(params["url"], is_new_process="switch" in params["url"])
            return NO_REPLY
        elif method == "Runtime.callFunction":
            return {"result": {"value": page.call_function(params)}}
        return None


def record(call: Json) -> None:
    with (HERE / "calls.jsonl").open("a") as file:
        print(json.dumps(call), file=file)


def record_launch() -> None:
    def text_of(path: str | None) -> str | None:
        return Path(path).read_text() if path and Path(path).exists() else None

    chunks = itertools.takewhile(bool, (os.environb.get(b"CAMOU_CONFIG_%d" % n, b"") for n in itertools.count(1)))
    launch = {
        "pid": os.getpid(),
        "arguments": sys.argv[1:],
        "environment": sorted(name for name in os.environ if name.startswith("CAMOU_")),
        # Each is decoded by itself, which fails if a character is cut in two.
        "config": json.loads("".join(chunk.decode() for chunk in chunks) or "null"),
        "user_js": text_of(sys.argv[sys.argv.index("-profile") + 1] + "/user.js"),
        "fonts_conf": text_of(os.environ.get("FONTCONFIG_FILE")),
        "has_sockets": all(stat.S_ISSOCK(os.fstat(descriptor).st_mode) for descriptor in (3, 4)),
    }
    (HERE / "launch.json").write_text(json.dumps(launch))
    (HERE / "calls.jsonl").write_text("")


def main() -> None:
    record_launch()
    print("Juggler listening to the pipe", flush=True)
    browser, unread = Browser(), b""
    while piece := os.read(3, 1 << 16):
        *messages, unread = (unread + piece).split(b"\0")
        for message in messages:
            browser.receive(json.loads(message))
    if orders().get("hangs"):
        signal.pause()


if __name__ == "__main__":
    main()
