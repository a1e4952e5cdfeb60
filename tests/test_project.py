import ast
import importlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from live_recog.cli.main import app
from live_recog.video.config import read_config
from tests.support import ROOT, require


def imports_of(folder):
    found = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module)
    return found


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("cascades", "enroll|live_recog|training|benchmarks"),
        ("enroll", "live_recog|training|benchmarks"),
        ("live_recog", "training|benchmarks"),
        ("training", "benchmarks"),
        ("live_recog/eigenfaces", r"enroll|sqlite3|matplotlib|live_recog\.(?!eigenfaces)"),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    assert not [name for name in imports_of(folder) if re.match(forbidden, name)]


@pytest.mark.parametrize("name", ["association", "evidence", "names", "track"])
def test_identity_along_a_track_sees_no_pixels(name):
    source = (ROOT / "live_recog" / "tracking" / f"{name}.py").read_text(encoding="utf-8")
    assert not re.search(r"cv2|grey|portrait|Frame|Observation\b(?!`)", source)


def test_weights_stay_under_ten_megabytes():
    weights = [*ROOT.glob("cascades/weights/*"), *ROOT.glob("live_recog/*/weights/*")]
    assert 0 < sum(path.stat().st_size for path in weights) < 10**7


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("live_recog.cli.main", {"cv2", "numpy"}),
        ("live_recog.session", {"matplotlib", "scipy", "fastapi"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(module, heavy):
    script = f"import sys, {module}; print(*sys.modules)"
    assert not heavy & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


def test_the_manual_and_the_help_list_the_same_options():
    def options(command):
        own = {
            name for parameter in command.params for name in parameter.opts if name.startswith("--")
        }
        return own.union(*map(options, getattr(command, "commands", {}).values()))

    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"--[a-z][a-z-]+", manual)) - {"--help"} == options(
        typer.main.get_command(app)
    )


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize(
    "name",
    [
        "stages",
        "budgets",
        "scale",
        "speed",
        "classic",
        "tracking",
        "liveness",
        "soak",
        "streams",
        "interfaces",
    ],
)
def test_the_benchmarks_that_no_test_runs_still_import(name):
    assert callable(importlib.import_module(f"benchmarks.{name}").main)


def test_the_docs_camera_files_and_systemd_unit_are_valid(tmp_path):
    text = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    for config in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Path("c.toml").write_text(config)
        assert read_config(Path("c.toml"))[0].name == "Front door"
    require(shutil.which("systemd-analyze"), "systemd is not installed")
    (unit,) = re.findall(r"```ini\n(.*?)```", text, re.DOTALL)
    service = tmp_path / "live-recog.service"
    service.write_text(re.sub(r"ExecStart=\S+", f"ExecStart={sys.executable}", unit))
    done = subprocess.run(["systemd-analyze", "verify", service], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_no_data_set_or_scratch_file_is_committed():
    """Faces are personal data, and a cache of them is easily added by mistake."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    for path in filter(Path.is_file, (ROOT / name for name in tracked)):
        if path.parent.name != "weights":
            assert path.stat().st_size < 300_000, path
            assert path.suffix not in {".pkl", ".npy", ".npz", ".jpg", ".mp4", ".mkv"}, path
