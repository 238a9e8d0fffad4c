"""Joins a page's letters into the runs of text that may be a table's cells."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from savefold.tables.formats.align import LEADERS, SAME_LINE, Span
from savefold.tables.formats.pdf_drawing import (
    letters_of,
    objects_of,
    origins_in,
    raised_digits,
    struck_letters,
)
from savefold.tables.formats.pdf_letters import PlacedLetters

# Distances are in heights of the text.
_KERNING = 0.11
_WORD_GAP = 0.5
_LONG_TEXT = 20
"""Characters after which a text may have run on to end just where the next cell's figure starts."""

_UNPRINTABLE = re.compile("[\\0-\\x08\\ud800-\\udfff\\ufffe]")


def pieces_of(page: Any, text: Any) -> Iterator[tuple[float, float, Span]]:
    """Each run of text with its depth and height, in the order of drawing, which parts overprinted texts.

    Cells may stand as close as words do. Where the page spells its spaces out, only words have one,
    except that the library drops the spaces from text that is drawn letter by letter.
    """
    letters = letters_of(text)
    # A footnote's mark or a struck-through price would run into the figure beside it.
    left_out = {*raised_digits(text, letters), *struck_letters(objects_of(page.raw), text)}
    placed, origin_of, at = PlacedLetters(text.raw, letters, left_out), origins_in(text), 0
    while at < len(placed.text):
        if placed.text[at].isspace():
            at += 1
            continue
        start, left, height = placed.places[at], placed.left[at], placed.bottom[at] - placed.top[at]
        words, right, at = _piece(placed, at, placed.bottom[at], height)
        words = " ".join(LEADERS.sub(" ", _UNPRINTABLE.sub("", words)).split())
        if words and placed.angle(start) == placed.upright:
            origin = origin_of(start)
            level = (-origin.imag, origin.real, origin.imag, -origin.real)[placed.upright // 90]
            yield level, height, Span(left, right, words)


def _piece(placed: PlacedLetters, at: int, depth: float, height: float) -> tuple[str, float, int]:
    """The text that starts at this letter, its right edge, and the letter that follows it."""
    text, inked = "", at
    while True:
        end = placed.breaks[bisect(placed.breaks, at)]
        text += (run := placed.text[at:end])
        inked = at + len(run.rstrip()) - 1 if run.strip() else inked
        at = end
        if at == len(placed.text) or (joint := _joint(placed, at, text, depth, height)) is None:
            return text, placed.right[inked], at
        text += joint


def _joint(placed: PlacedLetters, at: int, text: str, depth: float, height: float) -> str | None:
    """What stands between a text and its next letter: nothing or a space. None if it starts another."""
    left = placed.left[at]
    gap = left - placed.right[at - 1]
    overlaps = gap <= -2 * _KERNING * height and left != placed.left[at - 1]
    if overlaps or abs(placed.bottom[at] - depth) >= SAME_LINE * height:
        return None
    runs_into_a_figure = len(text) > _LONG_TEXT and placed.text[at].isdigit() and text[-1].isalpha()
    if runs_into_a_figure and placed.is_drawn_apart(placed.places[at]):
        return None
    if gap <= _KERNING * height:
        return ""
    is_space = gap < _WORD_GAP * height and (
        text[-1].isspace()
        or not placed.spells_spaces
        or (len(text) > 1 and placed.is_drawn_apart(placed.places[at] - 2))
    )
    return " " if is_space else None
