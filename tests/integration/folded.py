"""Reads the folded host lists that the tools print, without the cost of starting nodeset."""

import re


def expand(folded):
    """For names that end with one number without padding."""
    return [
        f"{stem}{number}"
        for stem, bracket, single in re.findall(r"([a-z]+)(?:\[(.*?)\]|(\d+))", folded)
        for item in (bracket or single).split(",")
        for number in range(int(item.split("-")[0]), int(item.split("-")[-1]) + 1)
    ]
