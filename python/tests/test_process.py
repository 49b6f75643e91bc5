"""The child process: who may reach it, and when it ends."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from test_sweeps import echo

import murmur_sim as murmur


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def holder(project):
    return json.loads((project / ".murmur/host.json").read_text())["pid"]


def python(program):
    return subprocess.Popen(
        [sys.executable, "-c", f"import murmur_sim as murmur\n{program}"],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_it_listens_on_loopback_and_answers_nobody_without_a_token(project):
    async def episode(ep):
        pass

    # The bridge, the API, and the hosts that it lends.
    murmur.close()
    murmur.plan(episode)
    murmur.sweeps()
    sockets = psutil.Process(holder(project)).net_connections()
    addresses = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    assert [address.ip for address in addresses] == ["127.0.0.1"] * 3

    for address in addresses:
        connection = http.client.HTTPConnection(*address)
        connection.request("POST", "/sweeps")
        assert connection.getresponse().status == 401
        connection.close()


def test_a_killed_interpreter_takes_its_child_along_and_another_takes_over(project, model):
    design = echo(name="killed", items=[{"base": 10, "note": "only"}], grid={"bonus": [0, 5]})
    murmur.close()
    model.allow(3)

    # A worker that it has forked lives on, and must not keep the child alive.
    with python(f"""
import os, time
murmur.run({design!r}, wait=False)
if os.fork() > 0:
    print(flush=True)
time.sleep(300)""") as other:
        try:
            other.stdout.readline()
            model.wait_for(4)
            child = holder(project)
            assert psutil.Process(child).ppid() == other.pid

            sweep = murmur.open("killed")
            assert sweep.status().state == "running"
            other.kill()

            deadline = time.monotonic() + 30
            while not has_ended(child):
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            os.killpg(other.pid, signal.SIGKILL)

    model.allow(99)
    assert sweep.wait().status().episodes["completed"] == 4
    assert len(model.asked) == 8 + 1


def test_a_changed_environment_is_taken_up_unless_a_sweep_is_running(project, model, monkeypatch):
    model.allow(0)
    running = murmur.run(echo(name="busy", seeds=1), wait=False)
    before = holder(project)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)

    with pytest.warns(murmur.MurmurWarning, match="keeps the earlier settings"):
        murmur.plan(echo())
    model.allow(99)
    running.wait()

    assert murmur.run(echo(seeds=1), model="openai/small").status().state == "complete"
    assert has_ended(before)


def test_a_fault_in_the_settings_and_a_cluster_that_is_away_have_their_errors(project):
    (project / "faulty.yaml").write_text("endpoint: {}\n")
    with pytest.raises(murmur.InputError, match=r'faulty.yaml:1: .*did you mean "endpoints"'):
        murmur.Client(config="faulty.yaml").sweeps()

    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with murmur.Client(url=url) as client, pytest.raises(murmur.UnavailableError, match=url):
            client.sweeps()


def test_deleting_the_folder_starts_afresh(project):
    murmur.run(echo(name="forgotten", seeds=1))
    before = holder(project)
    shutil.move(project / ".murmur", project / "removed")

    assert murmur.sweeps() == []
    assert has_ended(before)
    shutil.move(project / "removed", project / ".murmur")
