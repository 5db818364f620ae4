import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and examples, which is not part of the project."""
    folder = Path(os.environ.get("SMARTSAN_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not at {folder}; see docs/data.md")
    return folder


@pytest.fixture(scope="session")
def society(tmp_path_factory):
    """An empty society that many tests share. Each uses ids and coordinates of its own."""
    from live import Society

    with Society(tmp_path_factory.mktemp("society"), "--empty", "--hosts", "2") as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything, so there a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
