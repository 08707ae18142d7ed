"""What an export has to tell the artist."""

from typing import Any, NamedTuple


class Problem(NamedTuple):
    subject: str  # such as: Object "Door"
    text: str
    fatal: bool
    obj: str = ""  # the name of the subject, if that is an object

    def __str__(self) -> str:
        return printable(f"{self.subject}: {self.text}")


def printable(text: str) -> str:
    """Return a text with escapes in place of all that a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


latest: list[Problem] = []  # what the panel shows


class Report:
    """Problems in the order found, each once."""

    def __init__(self) -> None:
        self.problems: dict[Problem, None] = {}

    def warn(self, block: Any, text: str) -> None:
        """Note that something is left out or approximated."""
        self.problems[_problem(block, text, False)] = None

    def fail(self, block: Any, text: str) -> None:
        """Note that no pak can be written. The export goes on, to find the other faults."""
        self.problems[_problem(block, text, True)] = None

    def check(self) -> None:
        if any(problem.fatal for problem in self.problems):
            raise ExportError(list(self.problems))


class ExportError(Exception):
    """An export that wrote nothing. Its message has the fatal problems."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(str(problem) for problem in problems if problem.fatal))
        self.problems = problems


def _problem(block: Any, text: str, fatal: bool) -> Problem:
    kind = block.bl_rna.name
    return Problem(f'{kind} "{block.name}"', text, fatal, block.name if kind == "Object" else "")
