"""Where a Markdown body can be cut so that each part, parsed alone, reads as it does in the whole.

A heading at the margin, under a blank line, ends every paragraph, list, table and quotation. Only a
fence or raw HTML can run on past it. Where those are not plain to see, no further cut is made.
"""

import re

import pyromark

from skillgate.model.regex import regex

_LINE_OF_NOTE = regex(r"\n(?=[\n `~<])(?:\n(?=#{1,6} )|( {0,3})(```+|~~~+|<))")
_ENDLESS_HTML = regex(r"<(?:[!?]|(?ai:script|pre|style|textarea))")
_ONE_LINE_COMMENT = regex(r"<!--[^\n]*-->")


def cuts_in(text: str, start: int) -> list[int]:
    """Where such headings start, in the body that runs from `start` to the text's end."""
    body, position = "\n" + text[start:], 0
    cuts: list[int] = []
    # The definition of a link or a footnote acts on the whole body.
    if "]:" in body and ("[^" in body or pyromark.reference_definitions(body)):
        return cuts
    while position >= 0 and (found := _LINE_OF_NOTE.search(body, position)):
        if found[2] is None:
            position = found.end()
            cuts.append(start + position - 1)
        else:
            position = (_past_html if found[2] == "<" else _past_fence)(body, found)
    return cuts


def _past_fence(body: str, opening: re.Match[str]) -> int:
    """The end of its closing line, or -1 if that is in doubt."""
    indent, fence = opening.groups()
    first = position = body.find("\n", opening.end())
    if first < 0 or "`" in body[opening.end() : first]:
        return -1
    while (position := body.find(fence, position)) >= 0:
        line_start = body.rfind("\n", 0, position)
        position = body.find("\n", position)
        line = body[line_start + 1 : position]
        if line.strip().strip(fence[0]) == "":
            break
    if position < 0 or line.rstrip(" ").rstrip(fence[0]) != indent:
        return -1
    # An indented fence may be in a list item, and would end with it at a line that is less so.
    inside = body[first:line_start].split("\n") if indent else ()
    return position if all(each.startswith(indent) for each in inside if each) else -1


def _past_html(body: str, opening: re.Match[str]) -> int:
    """The blank line that ends it, or -1 if more than a blank line may be needed."""
    end = body.find("\n\n", opening.start())
    for found in _LINE_OF_NOTE.finditer(body, opening.start(), end):
        sign = found.start(2)
        is_endless = _ENDLESS_HTML.match(body, sign) and not _ONE_LINE_COMMENT.match(body, sign)
        if found[2] != "<" or is_endless:
            return -1
    return end
