import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest


@pytest.fixture
def jupyter(tmp_path):
    """Run a command that starts JupyterLab as a user with no settings, and give its address."""
    home, log = tmp_path / "home", tmp_path / "jupyter.log"
    settings = home / "config/labconfig/default_setting_overrides.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}')
    environment = {
        "HOME": str(home),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "OMP_NUM_THREADS": "1",
        "PATH": os.defpath,
        "PIP_NO_INDEX": "1",
    }

    def wait_for_address(server):
        deadline = time.monotonic() + 240
        while server.poll() is None and time.monotonic() < deadline:
            if list(home.glob("runtime/jpserver-*-open.html")):
                (details,) = home.glob("runtime/jpserver-*.json")
                return json.loads(details.read_text())
            time.sleep(0.2)
        pytest.fail(f"JupyterLab did not start:\n{log.read_text()}")

    @contextmanager
    def serve(*command, cwd):
        options = [
            "--no-browser",
            "--ip=127.0.0.1",
            "--port=0",
            "--LabApp.extension_manager=readonly",
        ]
        with log.open("w") as output:
            server = subprocess.Popen(
                [*command, *options],
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield wait_for_address(server)
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does
            server.wait(60)

    return serve
