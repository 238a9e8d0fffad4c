"""The library's functions that are called for each letter or object of a page.

They skip the binding's check of each argument, which takes twice as long as the call. So a result's place
must be given as `byref` makes it.
"""

from ctypes import PYFUNCTYPE, byref, c_void_p, cast, sizeof
from itertools import repeat
from typing import Any

from pypdfium2 import raw


def _unchecked(function: Any, result: Any = None) -> Any:
    return PYFUNCTYPE(result or function.restype)(cast(function, c_void_p).value or 0)


def places_in(array: Any) -> Any:
    """Where each of a ctypes array's items stands."""
    return map(byref, repeat(array), range(0, sizeof(array), sizeof(array._type_)))


is_generated = _unchecked(raw.FPDFText_IsGenerated)
letter_box = _unchecked(raw.FPDFText_GetLooseCharBox)
letter_code = _unchecked(raw.FPDFText_GetUnicode)
letter_matrix = _unchecked(raw.FPDFText_GetMatrix)
letter_origin = _unchecked(raw.FPDFText_GetCharOrigin)
letter_object = _unchecked(raw.FPDFText_GetTextObject, c_void_p)
"""Its address."""

page_object = _unchecked(raw.FPDFPage_GetObject)
form_object = _unchecked(raw.FPDFFormObj_GetObject)
object_kind = _unchecked(raw.FPDFPageObj_GetType)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
fill_colour = _unchecked(raw.FPDFPageObj_GetFillColor)
stroke_colour = _unchecked(raw.FPDFPageObj_GetStrokeColor)
