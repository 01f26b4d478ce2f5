"""The package as it was at some commit, imported beside the present one."""

import importlib.util
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parents[1]
NAME = "lectures_src_then"


def package_at(commit: str) -> ModuleType:
    """Its models and fits, which import one another relatively; not its plots."""
    command = ["git", "archive", "--format=zip", commit, "lectures_src"]
    archive = subprocess.check_output(command, cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        path = Path(folder, "lectures_src", "__init__.py")
        spec = importlib.util.spec_from_file_location(NAME, path)
        assert spec is not None and spec.loader is not None
        package = sys.modules[NAME] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(package)
    return package
