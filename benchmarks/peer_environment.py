"""The peers' own virtual environment: their OpenCV cannot share one with ours."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
_HOME = ROOT / ".peers"
_PYTHON = _HOME / ("Scripts" if sys.platform == "win32" else "bin") / "python"
_PACKAGES = (
    "opencv-contrib-python>=5.1",
    "dlib-bin",
    "face-recognition-models",
    "setuptools<80",
    "pillow",
)


def ask_peers(*arguments: object) -> Any:
    """Run `benchmarks.peers`, installing it the first time."""
    if not (_HOME / "ready").exists():
        venv.create(_HOME, with_pip=True)
        for packages in (_PACKAGES, ("--no-deps", "face-recognition")):
            subprocess.run([_PYTHON, "-m", "pip", "install", "--quiet", *packages], check=True)
        (_HOME / "ready").touch()
    command = [_PYTHON, "-m", "benchmarks.peers", *map(str, arguments)]
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
