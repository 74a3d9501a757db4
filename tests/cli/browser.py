"""Drives headless Chromium through its DevTools pipe, which needs no driver and no port."""

import fcntl
import json
import os
import select
import subprocess
import tempfile

from peers import CHROMIUM

PATIENCE_S = 120
SETTLED = """new Promise((done) => {
  const check = () => document.querySelector("main[aria-busy=false]") ?
    setTimeout(done) : setTimeout(check, 5);
  setTimeout(check);
})"""


class ContextLost(Exception):
    """The page went away while it was being asked something."""


class Browser:
    """One tab. `problems` collects errors on its console, dialogs, and requests to a network."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory()
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def place_pipes():
            spare = [fcntl.fcntl(fd, fcntl.F_DUPFD, 10) for fd in (commands, replies)]
            os.dup2(spare[0], 3)
            os.dup2(spare[1], 4)

        flags = "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --hide-scrollbars"
        quiet = "--disable-background-networking --disable-component-update --no-first-run"
        self.process = subprocess.Popen(
            [CHROMIUM, *flags.split(), *quiet.split(), f"--user-data-dir={self.profile.name}"],
            preexec_fn=place_pipes,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(replies)
        self.pending, self.count, self.session, self.problems = b"", 0, None, []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)[
            "sessionId"
        ]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        size = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def close(self):
        self.session = None
        self.send("Browser.close", {})
        self.process.wait(PATIENCE_S)
        os.close(self.commands)
        os.close(self.replies)
        try:
            self.profile.cleanup()
        except OSError:  # a helper process was still writing
            self.profile.cleanup()

    def send(self, method, params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        return self.count

    def receive(self):
        while b"\0" not in self.pending:
            ready = select.select([self.replies], [], [], PATIENCE_S)[0]
            data = os.read(self.replies, 1 << 20) if ready else b""
            if not data:
                raise AssertionError(f"Chromium stopped answering; its console: {self.problems}")
            self.pending += data
        message, _, self.pending = self.pending.partition(b"\0")
        return json.loads(message)

    def note(self, method, params):
        if method == "Page.javascriptDialogOpening":
            self.send("Page.handleJavaScriptDialog", {"accept": False})
        if (
            method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
            or (method == "Runtime.consoleAPICalled" and params["type"] == "error")
            or (method == "Log.entryAdded" and params["entry"]["level"] == "error")
            or (method == "Network.requestWillBeSent" and params["request"]["url"][:4] == "http")
        ):
            self.problems.append(f"{method}: {json.dumps(params)[:600]}")

    def call(self, method, **params):
        number = self.send(method, params)
        while (message := self.receive()).get("id") != number:
            self.note(message.get("method"), message.get("params"))
        if "error" in message:
            raise ContextLost(message["error"])
        return message["result"]

    def js(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise AssertionError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self):
        """Waits for the view. On the way, a page at one of tlparse's paths leads on twice."""
        for _ in range(5):
            try:
                return self.js(SETTLED)
            except ContextLost:
                continue
        raise AssertionError("the page keeps reloading")

    def open(self, path, fragment=""):
        """A new query makes even the same path load again."""
        self.js("document.querySelectorAll('main').forEach((main) => main.remove())")
        self.call("Page.navigate", url=f"{path.resolve().as_uri()}?{self.count}{fragment}")
        self.settle()

    def go(self, fragment):
        """Moves within the open report, as a link does."""
        self.js(f"""new Promise((done) => {{
          if (location.hash === {json.dumps(fragment)}) return done();
          addEventListener("hashchange", done, {{once: true}});
          location.hash = {json.dumps(fragment)};
        }})""")
        self.settle()

    def each(self, selector, expression):
        """The value of `expression` for each element `e` that the selector finds."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.js(f"{found}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def box(self, selector, text=""):
        """Scrolls to the first such element that holds `text`, and gives its place."""
        return self.js(f"""{{
          const e = [...document.querySelectorAll({json.dumps(selector)})]
            .find((e) => e.textContent.includes({json.dumps(text)}));
          e.scrollIntoView({{block: "center", inline: "start"}});
          e.getClientRects()[0].toJSON();
        }}""")

    def drag(self, start, end):
        for kind, (x, y) in (("Pressed", start), ("Moved", end), ("Released", end)):
            self.call(
                "Input.dispatchMouseEvent",
                type=f"mouse{kind}",
                x=x,
                y=y,
                button="left",
                clickCount=1,
            )
        self.settle()

    def click(self, selector, text=""):
        box = self.box(selector, text)
        point = (box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2)
        self.drag(point, point)

    def press(self, key):
        codes = {"Tab": 9, "Enter": 13}
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        for kind in ("keyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent",
                type=kind,
                key=key,
                text=text if kind == "keyDown" else "",
                windowsVirtualKeyCode=codes.get(key, 0),
            )
        self.settle()

    def type(self, selector, text):
        self.click(selector)
        self.js("document.activeElement.select()")
        self.call("Input.insertText", text=text)

    def use_theme(self, theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.call("Emulation.setEmulatedMedia", features=features)
