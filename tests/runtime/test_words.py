"""A command is split as a shell would split it, and is refused if it needs a shell."""

from pathlib import Path

import pytest

from satcurl import UsageError
from satcurl.runtime.words import split_command


@pytest.mark.parametrize(
    "command",
    [
        "./p | sed s/2/7/",
        "./p|sed",
        "./p && ./q",
        "./p; ./q",
        "./p &",
        "./p >out",
        "./p 2>&1",
        "./p < in",
        "./p $(cat options)",
        "./p `cat options`",
        "./p $OPTIONS",
        "./p\n./q",
        "./p 'a' | 'b'",
        './p "it\'s" | "it\'s"',
        ["./p", "|", "sed", "s/2/7/"],
    ],
)
def test_the_syntax_of_a_shell_is_refused(command):
    with pytest.raises(UsageError, match="sh -c") as error:
        split_command(command)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("sh -c './p | sed s/2/7/'", ["sh", "-c", "./p | sed s/2/7/"]),
        ('sh -c "./p \\"a\\" > $OUT"', ["sh", "-c", './p "a" > $OUT']),
        ("./p a\\;b '|'\n", ["./p", "a;b", "|"]),
        ("plan --search astar(lmcut()) {}", ["plan", "--search", "astar(lmcut())", "{}"]),
        ([Path("sh"), "-c", "./p | ./q"], ["sh", "-c", "./p | ./q"]),
    ],
)
def test_what_is_quoted_stays_a_word(command, words):
    assert split_command(command) == words


@pytest.mark.parametrize("command", ["./p 'a", ["./p", 3], 3])
def test_what_is_no_command_is_refused(command):
    with pytest.raises(UsageError, match="cannot be split"):
        split_command(command)
