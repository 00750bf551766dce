import os
import subprocess
import sys
from pathlib import Path

import pytest

from hardwon._machine import identify

IDENTIFY = "const [, module, ...rest] = process.argv; console.log((await import(module)).machineName(...rest))"


def image(folder, *files):
    for name in ("etc/os-release", "usr/bin/ls", "usr/bin/café", "opt/venv/lib/python3/site-packages/six.py", *files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('NAME="Tést \\ OS"\n')
    return str(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="Containers run Linux.")
def test_names_a_container_after_its_image_as_the_hooks_do(tmp_path, monkeypatch):
    for variable in ("KUBERNETES_SERVICE_HOST", "container"):
        monkeypatch.delenv(variable, raising=False)
    systems = [
        ("3f2a9c1b7d4e", image(tmp_path / "a")),
        ("job-41", image(tmp_path / "b", ".dockerenv", "opt/venv/lib/python3/site-packages/__pycache__/six.pyc")),
        ("3f2a9c1b7d4e", image(tmp_path / "c", "usr/local/bin/jq")),
        ("build-02", image(tmp_path / "d")),
    ]
    first, second, other, real = names = [identify(*system) for system in systems]
    assert first == second != other
    assert real == "build-02"
    module = (Path(os.environ["HARDWON_BIN"]).parents[1] / "events/machine.js").as_uri()
    node = ["node", "--input-type=module", "-e", IDENTIFY, module]
    assert [subprocess.check_output([*node, *system], text=True).strip() for system in systems] == names
