"""Shows a question with its candidates."""

from savefold.baseline.reading import exact
from savefold.common.problems import Question
from savefold.common.words import counted
from savefold_daemon.cli.options import say


def print_question(question: Question) -> None:
    say(f"\nQuestion: {question.message}")
    for place, choice in enumerate(question.candidates, 1):
        figures = (
            f": {exact(choice.total)} in {counted(choice.line_count or 0, 'line')}"
            if choice.total is not None
            else ""
        )
        # The concept is not indented, so that it can be pasted as it stands.
        say(f"\n{place}. {choice.label}{figures}\n\n{choice.concept.rstrip()}")
