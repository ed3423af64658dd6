import os
from pathlib import Path

import pytest
from hypothesis import settings

# The workers already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's reference data, which lies beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("XLREG_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nXLREG_NO_SKIPS is set, so a skipped test fails the run.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def converted_folder(tmp_path_factory):
    """One for all, since LibreOffice takes seconds to set up its profile in each new folder."""
    return tmp_path_factory.mktemp("converted")
