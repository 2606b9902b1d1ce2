import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from support import toy_corpus

import lmseg
from lmseg.cli import cli

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("LMSEG_REQUIRE_ALL"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(scope="session")
def data():
    """The public corpora, which CI has and a fresh clone does not."""
    if not DATA.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def analyzer():
    return lmseg.load()


@pytest.fixture(scope="session", params=["kn", "rnnlm", "fast", "default", "accurate"])
def each_analyzer(request):
    return lmseg.load(system=request.param)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in a scratch folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.txt"
    path.write_text("".join(f"{sentence.tagged()}\n" for sentence in toy_corpus(400)), "utf-8")
    return path
