import os

import pytest
from hypothesis import settings

# Test processes run side by side, and torch's threads would only fight over the cores.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # A test may import onnxruntime before synthgen.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SYNTHGEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
