"""The installed man pages say all that --help does."""

import json
import re
import subprocess

import pytest
from conftest import output_of


def squeezed(text):
    return "".join(text.replace("`", "").split())


@pytest.mark.parametrize("name", ["dcg", "dcg-run"])
def test_a_page_has_all_of_the_help(prefix, name):
    words = ["groff", "-man", "-Tascii", "-ww", "-P-cbou", prefix / f"share/man/man1/{name}.1"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    page = squeezed(done.stdout)

    program = prefix / "bin" / name
    overview = output_of(program, "--help")
    commands = re.findall(r"^  (\w+) ", overview.split("Example:")[0], re.M)
    assert ("compile" in commands) == (name == "dcg")
    for text in [overview, *(output_of(program, command, "--help") for command in commands)]:
        for part in text.removeprefix("Usage:").split("\nOptions:"):
            assert squeezed(part) in page
    for key in json.loads(output_of(prefix / "bin/dcg", "config", "--json")):
        assert re.search(rf"^ +{key}=", done.stdout, re.M)
