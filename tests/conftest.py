import gc
import os

import pytest
from hypothesis import settings

gc.set_threshold(50_000)  # as the command does

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SETTINGS = (
    *(
        "ANTHROPIC_",
        "NBPILOT_",
        "DSLC_",
        "FEEDBACK_API_",
        "BEHAVIOR_API_",
        "BACKEND_",
        "JUPYTER_TOKEN",
        "PG",
        "MYSQL_",
    ),
    *(
        "USE_REMOTE_EXECUTION",
        "NOTEBOOK_ID",
        "MAX_EXECUTION_STEPS",
        "INTERACTIVE_MODE",
        "LOG_LEVEL",
    ),
)


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="Fail a test that is skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_skipped = report.skipped and not hasattr(report, "wasxfail")
    if is_skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # a test spends part of its time waiting for a kernel


@pytest.fixture(scope="session", autouse=True)
def no_settings_of_the_developer(tmp_path_factory):
    """No key, server or `.env` from outside reaches a test, so none can call a real service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(SETTINGS)]:
            patch.delenv(name)
        patch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
        patch.setenv("NBPILOT_WIKIPEDIA_URL", "http://127.0.0.1:9")
        # Tests run side by side, and OpenMP's threads spin while they wait for a busy core.
        patch.setenv("OMP_WAIT_POLICY", "passive")
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture
def anyio_backend():
    return "asyncio"
