"""The commands that the documentation gives, so that the tests run them as they are written."""

import re

from harness import SOURCE


def blocks(page, heading):
    """The code blocks between the first heading of that name and the next heading."""
    text = (SOURCE / page).read_text()
    section = re.search(rf"^##+ {re.escape(heading)}\n(.*?)(^##|\Z)", text, re.M | re.S)[1]
    return re.findall(r"^```\w*\n(.*?)^```", section, re.M | re.S)


def recipe(heading):
    return blocks("docs/deployment.md", heading)[0]
