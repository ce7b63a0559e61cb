"""The sweep runs on the hosts and installs of the integration tests."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path += [str(TESTS), str(TESTS / "integration")]

from integration.conftest import *  # noqa: E402, F403
