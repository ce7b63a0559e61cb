"""The lines that the linter calls dead, held against what `show` gives to every host."""

import itertools
import json
import random
from pathlib import Path

from harness import TOOL, run, write
from linting import lint_alone


def test_dead_lines_are_those_that_show_gives_to_no_host():
    """Names of up to five characters tell all of these short patterns apart."""
    names = ["".join(it) for n in range(1, 6) for it in itertools.product("ax012", repeat=n)]
    hostfile = write(Path("hosts"), "\n".join(names))
    tokens = ["a", "a", "*", "*", "?", "[!a]", "[0-1]", "[01-02]", "1"]
    rng = random.Random(12)
    losers = missed = 0
    for _ in range(60):
        patterns = ["".join(rng.choices(tokens, k=rng.randint(1, 2))) for _ in range(5)]
        text = " / ".join(f"[{it}] / env.A = v{n}" for n, it in enumerate(patterns))
        dead = {it["line"] for it in lint_alone(text) if it["rule"] == "dead-assignment"}
        shown = run(TOOL, "show", "--file=test.ini", "--hostfile", hostfile, "--format=json").stdout
        shown = json.dumps(json.loads(shown))
        for n in range(len(patterns)):
            wins = f'"v{n}"' in shown
            assert not (wins and 2 * n + 2 in dead), text
            losers += not wins
            missed += not wins and 2 * n + 2 not in dead
    assert losers > 50
    assert missed <= losers / 10
