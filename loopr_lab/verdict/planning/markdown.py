"""A Markdown page as the lines that a reader sees: no comments, strike-outs or emphasis."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from loopr_lab.errors import InputError
from loopr_lab.language import _

LONGEST_PAGE, LONGEST_LINE, MOST_LINES = 100_000, 2_000, 2_000
CHECKBOX = re.compile(r"^\[[ xX]\] ")
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


class Line(NamedTuple):
    number: int
    kind: str  # heading, item, row or text
    cells: list[str]
    reach: int = 0  # the last line of what this one would introduce, as a title
    headers: tuple[str, ...] = ()  # of a row's table

    @property
    def text(self) -> str:
        return ": ".join(filter(None, self.cells))


def seen_lines(text: str) -> Iterator[Line]:
    source = re.split(r"\r\n?|\n", text)
    if len(text) > LONGEST_PAGE or max(map(len, source)) > LONGEST_LINE or len(source) > MOST_LINES:
        raise InputError(_("a plan has at most 100,000 characters, in 2,000 lines of up to 2,000"))
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("reference")
    tokens = parser.parse(text.replace("\N{NO-BREAK SPACE}", " "))
    levels = (inner.level for token in tokens for inner in (token, *(token.children or ())))
    if max(levels, default=0) >= parser.options["maxNesting"] - 2:
        raise InputError(_("the page's lists, quotations or emphasis are nested too deeply"))
    for node in SyntaxTreeNode(tokens).walk():
        if node.type == "table":
            yield from _rows(node, source)
        elif node.type in ("heading", "paragraph", "fence", "code_block", "html_block"):
            yield from (line for line in _lines(node, len(source)) if re.search(r"\w", line.text))


def _lines(block: SyntaxTreeNode, page_end: int) -> Iterator[Line]:
    start, end = block.map or (0, 0)
    texts = _seen(block).split("\n")
    kind = "item" if block.parent and block.parent.type == "list_item" else "text"
    for index, text in enumerate(texts):
        reach, after = end, block.next_sibling
        if block.type == "heading":
            kind, reach = "heading", _section_end(block) or page_end
        elif index == len(texts) - 1 and after and after.map and after.type != "heading":
            reach = after.map[1]
        number = start + 1 + index + (block.type == "fence")
        yield Line(number, kind, [CHECKBOX.sub("", " ".join(text.split()))], reach)


def _section_end(heading: SyntaxTreeNode) -> int | None:
    later = heading.siblings[heading.siblings.index(heading) + 1 :]
    ends = (n.map[0] for n in later if n.type == "heading" and n.tag <= heading.tag and n.map)
    return next(ends, None)


def _rows(table: SyntaxTreeNode, source: list[str]) -> Iterator[Line]:
    headers: tuple[str, ...] = ()
    for row in (node for node in table.walk() if node.type == "tr" and node.map):
        number = (row.map or (0, 0))[0] + 1
        cells = [" ".join(_seen(cell).split()) for cell in row.children]
        typed = re.split(r"(?<!\\)\|", source[number - 1].lstrip("> \t").removeprefix("|"))
        if COMMENT.sub("", "".join(typed[len(cells) :])).strip():  # Markdown would hide them
            raise InputError(_("line {n}: this row has more cells than its table", n=number))
        if any(cells):
            yield Line(number, "row", cells, headers=headers)
        headers = headers or tuple(cells)


def _seen(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("html_block", "html_inline"):
        return COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), node.content)
    text = (
        "".join(map(_seen, node.children)) if node.children or node.nester_tokens else node.content
    )
    return "\n" * text.count("\n") if node.type == "s" else text
