"""What an export has to tell the artist."""

from typing import Any, NamedTuple


class Problem(NamedTuple):
    subject: str  # such as: Object "Door"
    text: str
    fatal: bool

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


class Report:
    """Problems in the order found, each once."""

    def __init__(self) -> None:
        self.problems: dict[Problem, None] = {}

    def warn(self, block: Any, text: str) -> None:
        """Note that something is left out or approximated."""
        self.problems[Problem(describe(block), text, False)] = None

    def fail(self, block: Any, text: str) -> None:
        """Note that no pak can be written. The export goes on, to find the other faults."""
        self.problems[Problem(describe(block), text, True)] = None

    def check(self) -> None:
        if any(problem.fatal for problem in self.problems):
            raise ExportError(list(self.problems))


class ExportError(Exception):
    """An export that wrote nothing. Its message has the fatal problems."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(str(problem) for problem in problems if problem.fatal))
        self.problems = problems


def describe(block: Any) -> str:
    return f'{block.bl_rna.name} "{block.name}"'
