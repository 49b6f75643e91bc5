import json
import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import murmur_sim as murmur

MARKUP = '<img src=x onerror="alert(1)"> $x$ \x1b[2J'


class Model(BaseHTTPRequestHandler):
    """OpenAI's API. A number is the one that the prompt quotes, or 0, and any text is MARKUP."""

    def do_GET(self):
        self.answer({"data": [{"id": "small"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.changed:
            self.server.asked.append(body)
            self.server.changed.notify_all()
            self.server.changed.wait_for(lambda: len(self.server.asked) <= self.server.allowed)

        heard = re.search(r"(?:Repeat|says) (\d+)", body["messages"][-1]["content"])
        number = int(heard[1]) if heard else 0
        fields = body["response_format"]["json_schema"]["schema"]["properties"]
        values = {"integer": number, "boolean": True, "string": MARKUP}
        reply = {
            name: field["enum"][0] if "enum" in field else values[field["type"]]
            for name, field in fields.items()
        }
        message = {"role": "assistant", "content": json.dumps(reply)}
        choices = [{"message": message, "finish_reason": "stop"}]
        usage = {"prompt_tokens": 9, "completion_tokens": 3}
        self.answer({"model": "small", "choices": choices, "usage": usage})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self, port):
        super().__init__(("127.0.0.1", port), Model)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.changed = threading.Condition()
        self.asked = []
        self.allowed = float("inf")

    def allow(self, calls):
        """Holds back every answer after this many."""
        with self.changed:
            self.allowed = calls
            self.changed.notify_all()

    def wait_for(self, calls):
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.asked) >= calls, timeout=120)

    def handle_error(self, *args):
        """A client that was killed takes no answer."""


@pytest.fixture(scope="session")
def server():
    # A cluster has to be told the port beforehand.
    with ModelServer(int(os.environ.get("MURMUR_TEST_MODEL_PORT", "0"))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(server):
    server.asked.clear()
    yield server
    server.allow(float("inf"))


@pytest.fixture(scope="session", autouse=True)
def project(tmp_path_factory, server):
    """The working directory of every test, whose endpoint `lab` is the scripted model."""
    folder = tmp_path_factory.mktemp("project")
    endpoint = {"api": "openai", "urls": [server.url], "concurrency": 1}
    (folder / "murmur.yaml").write_text(json.dumps({"endpoints": {"lab": endpoint}}))
    if database := os.environ.get("MURMUR_TEST_DATABASE"):
        shutil.copytree(database, folder / ".murmur/postgres")

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("XDG_STATE_HOME", str(folder / "state"))
        for name in ["MURMUR_HOME", "MURMUR_CONFIG"]:
            patch.delenv(name, raising=False)
        if "MURMUR_TEST_MODEL_PORT" not in os.environ:
            patch.delenv("MURMUR_URL", raising=False)
        yield folder
        murmur.close()


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call():
    """pytest names each test in the environment, and a changed environment restarts Murmur."""
    os.environ.pop("PYTEST_CURRENT_TEST", None)
    return (yield)
