import gc

import pytest
from hypothesis import HealthCheck, settings

from darkforest.engine import activity

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_earlier_step():
    """An earlier test's traceback can hold a half-read `counted`, whose step lasts until it is collected."""
    if activity.current():
        gc.collect()
