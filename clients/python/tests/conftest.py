import json
import os
import shutil
import sys
import uuid
from pathlib import Path

import pytest
from support import Relay, serve

import hardwon
from hardwon._spool import spool_folder

REPOSITORY = Path(__file__).parents[3]
cases = {}
# Pydantic AI cannot be installed on an older Python.
collect_ignore = ["test_pydantic_ai.py"] if sys.version_info < (3, 11) else []

pytest.register_assert_rewrite("tour")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """A home of their own for the tests, and frameworks that report to no one."""
    program = os.environ.get("HARDWON_BIN", str(REPOSITORY / "dist/cli/bin.cjs"))
    assert Path(program).exists(), "Build the package first, with `npm run build`."
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            is_foreign = name.startswith(("HARDWON_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_"))
            if (is_foreign and not name.startswith("HARDWON_TEST_")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("HARDWON_BIN", program)
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_DATA_HOME", str(home))
        patch.setenv("PYTHONPATH", str(Path(hardwon.__file__).parents[1]))
        patch.setenv("LANGSMITH_TRACING", "false")
        patch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        patch.chdir(home)
        yield


@pytest.fixture(autouse=True)
def _empty_spool(_environment):
    """A relay may get the port of an earlier one, and with it the outcomes that were left for that."""
    shutil.rmtree(spool_folder(), ignore_errors=True)


@pytest.fixture(scope="session")
def server(_environment):
    with serve(":memory:") as started:
        yield started


@pytest.fixture
def scope():
    return f"test {uuid.uuid4()}"


@pytest.fixture
def memory(server, scope):
    with server.open(scope=scope) as opened:
        yield opened


@pytest.fixture
def relay(server):
    with Relay(server.url) as started:
        yield started


def pytest_runtest_logreport(report):
    """Of a test's set-up, call and tear-down, a failure counts before a skip, and a skip before a pass."""
    if report.failed or cases.get(report.nodeid, {"outcome": "passed"})["outcome"] == "passed":
        name = report.nodeid.removeprefix("tests/").replace("test_", "").replace("_", " ").replace(".py::", ": ")
        cases[report.nodeid] = {"name": name, "outcome": report.outcome, "details": report.longreprtext}


def pytest_sessionfinish():
    """test/python.test.ts reports each case as a test of its own."""
    if path := os.environ.get("HARDWON_TEST_REPORT"):
        Path(path).write_text(json.dumps(list(cases.values())))
