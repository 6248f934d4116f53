"""Formgrader on a real Jupyter server, and our pages, in Chromium."""

import base64
import io
import os
import socket
import subprocess
import time
from contextlib import suppress
from urllib.parse import quote

import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

TOKEN = "only-this-test"
MARK = "console.log('STUDENT-SCRIPT')"
SCRIPT = f'<script>{MARK}</script><img src=x onerror="{MARK}">'
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" width="33" height="9" onload="{MARK}"></svg>'
HOSTILE_ID = f'";{MARK};"<img src=x onerror={MARK}>'


@pytest.fixture(scope="module")
def formgrader(new_room):
    """A course with a Jupyter server in it, and Formgrader's address."""
    room = new_room()
    room.gradebook().close()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", f"--IdentityProvider.token={TOKEN}"]
    command = room.command("jupyter-server", "--allow-root", "--ServerApp.port_retries=0", *options)
    environment = {**os.environ, "HOME": str(room.root), "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, cwd=room.root, env=environment) as server:
        try:
            wait_for(server, port)
            yield room, f"http://127.0.0.1:{port}/formgrader"
        finally:
            server.terminate()


def wait_for(server, port):
    while server.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    pytest.fail("The Jupyter server did not start.")


@pytest.fixture
def page(page, formgrader):
    """Logged in, and held to loopback. `page.logged` is what scripts wrote to its console."""
    page.route(
        lambda url: url.startswith("http") and "//127.0.0.1:" not in url, lambda r: r.abort()
    )
    page.logged = []
    page.on("console", lambda message: page.logged.append(message.text))
    expect.set_options(timeout=60_000)
    page.goto(formgrader[1].replace("formgrader", f"api/me?token={TOKEN}"))
    return page


def open_submission(page, room, address, student):
    with room.gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("tiny", "tiny", student).id
    page.goto(f"{address}/submissions/{submission}/", wait_until="networkidle")


def hostile_notebook(room):
    picture = io.BytesIO()
    Image.new("RGB", (44, 9)).save(picture, "png")
    forms = {
        "text/html": SCRIPT,
        "text/markdown": SCRIPT,
        "text/latex": SCRIPT,
        "application/javascript": MARK,
        "image/svg+xml": SVG,
        "image/jpeg": f'">{SCRIPT}',
        "image/png": base64.b64encode(picture.getvalue()).decode(),
    }
    table = f'<table onmouseover="{MARK}"><tr><td>a cell</td></tr></table>{SVG}'
    notebook = room.notebook(
        double=f"raise ValueError({SCRIPT!r})",
        why=f"My **bold** claim.\n\n{SCRIPT}\n\n[link](files/javascript:{MARK})",
    )
    notebook["cells"][3]["outputs"] = [
        *({"output_type": "display_data", "data": {kind: one}} for kind, one in forms.items()),
        {"output_type": "display_data", "data": {"text/html": table}},
        {"output_type": "stream", "name": "stdout", "text": SCRIPT},
        {"output_type": "error", "ename": SCRIPT, "evalue": SCRIPT, "traceback": [SCRIPT]},
    ]
    notebook["cells"] += [room.cell(kind, kind, SCRIPT) for kind in ("raw", "markdown", "code")]
    notebook["cells"][0]["source"] += SCRIPT
    notebook["cells"][1]["metadata"] = {"tags": [f'">{SCRIPT}'], "nbgrader": {"grade_id": SCRIPT}}
    notebook["metadata"] = {"title": SCRIPT, "widgets": {"state": SCRIPT}}
    return notebook


def test_the_autograde_button_gives_our_marks_and_a_manual_mark_survives_a_regrade(
    formgrader, page
):
    room, address = formgrader
    room.submit("ann", square="return x + x")
    page.goto(f"{address}/manage_submissions/tiny")
    page.locator("tr", has_text="ann").locator(".autograde a").click()
    expect(page.get_by_text("Successfully autograded")).to_be_visible()
    assert room.totals()["ann"] == 4

    open_submission(page, room, address, "ann")
    expect(page.get_by_text("Check the formula of square.")).to_be_visible()
    for field, text, api in [("#why", "2.5", "grade"), ("#why-comment", "Well put.", "comment")]:
        with page.expect_response(f"**/api/{api}/*"):
            page.locator(field).fill(text)
            page.locator(field).blur()
    assert "No marks moved." in room.shell("torchgrade", "grade", "tiny", "--jobs", "1")
    assert room.totals()["ann"] == 6.5
    assert "Well put." in room.feedback("ann")


def test_no_script_of_a_students_runs_and_their_work_stays_readable(formgrader, page):
    room, address = formgrader
    room.submit(HOSTILE_ID, hostile_notebook(room), name=f"<img src=x onerror={MARK}>.ipynb")
    with room.gradebook() as gradebook:
        gradebook.add_student(HOSTILE_ID, first_name=SCRIPT, last_name=SCRIPT)
    room.shell("torchgrade", "grade", "tiny", "--jobs", "1")
    room.shell("torchgrade", "report", "tiny")

    open_submission(page, room, address, HOSTILE_ID)
    expect(page.locator("strong", has_text="bold")).to_be_visible()
    assert page.inner_text("#notebook").count(SCRIPT) >= 6
    page.get_by_role("cell", name="a cell").hover()
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert sorted(widths) == [33, 44]
    assert page.locator("a[href*='javascript']").count() == 0
    student = f"manage_students/{quote(HOSTILE_ID)}"
    for path in (
        "manage_submissions/tiny",
        "gradebook/tiny/tiny",
        "manage_students",
        student,
        f"{student}/tiny",
    ):
        page.goto(f"{address}/{path}")
        expect(page.locator("#main-table a").first).to_be_visible()
    for path in (room.root / "feedback" / HOSTILE_ID / "tiny", room.root / "reports"):
        html = (path / "tiny.html").read_text()
        page.set_content(html.replace("Content-Security-Policy", "unused"))  # escaping alone
        assert SCRIPT in page.inner_text("main")
    assert "STUDENT-SCRIPT" not in page.logged

    page.set_content(SCRIPT)  # the payload does run where nothing stops it
    assert "STUDENT-SCRIPT" in page.logged
