import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def chromium():
    """A headless Chromium, as a Playwright `Browser`."""
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium")
    if executable is None:
        pytest.fail("The browser tests need `chromium` on PATH.", pytrace=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A new tab with cookies and storage of its own."""
    with chromium.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture(scope="session")
def install_wheel():
    """Makes a venv with a torchgrade wheel in it. Other packages are borrowed from this one."""

    def install(wheel, folder):
        venv.create(folder, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
        subprocess.run([*pip, "install", "-q", "--no-deps", "--no-index", wheel], check=True)
        # Python does not run the .pth files of a folder added this way, so no editable install.
        packages = sysconfig.get_path("purelib", vars={"base": folder})
        Path(packages, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        (folder / "share").symlink_to(Path(sys.prefix, "share"))  # Jupyter's templates
        return folder

    return install
