"""Renders the manual's Markdown as web pages, each with the contents beside it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import pairwise
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from markdown_it.token import Token

from xlreg.page.manual import MANUAL_FOLDER, published

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
# A wheel holds the folder inside the package, and a checkout beside it.
DOCS = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
# The first page lists the others, under headings of the third level.
_CONTENTS = re.compile(r"^### (.*)|^- \[(.*?)\]\((\w+\.md)\)", re.MULTILINE)
_MARKDOWN = MarkdownIt("commonmark").enable("table")


@cache
def manual_files() -> dict[str, bytes]:
    """Each file of the manual, by its address below the page's own."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(DOCS.glob("*.md"))}
    files = {published(name): _page(name, texts).encode() for name in texts}
    for path in (*sorted(DOCS.glob("*.png")), _HERE / "manual.css"):
        files[path.name] = path.read_bytes()
    return {MANUAL_FOLDER + name: content for name, content in files.items()}


def anchor(heading: str) -> str:
    """A heading's anchor by GitHub's rule, so that one link serves there and here."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _page(name: str, texts: dict[str, str]) -> str:
    tokens = _MARKDOWN.parse(texts[name])
    headings = []
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", anchor(following.content))
            headings.append((token.tag, following.content))
        for link in (each for each in token.children or () if each.type == "link_open"):
            link.attrSet("href", published(str(link.attrGet("href"))))
    sections = [text for tag, text in headings if tag == "h2"]
    return Template((_HERE / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(headings[0][1]),
        contents="\n".join(_contents(texts["index.md"], name, sections)),
        body=_body(tokens),
    )


def _body(tokens: Sequence[Token]) -> str:
    """The HTML, in which a keyboard can reach and scroll whatever is too wide."""
    body: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', body)


def _contents(index: str, current: str, sections: list[str]) -> Iterator[str]:
    """A link to every page, and under the current one to each of its sections."""
    for group, title, name in [("", "Start here", "index.md"), *_CONTENTS.findall(index)]:
        if group:
            yield f"<b>{escape(group)}</b>"
        elif name != current:
            yield f'<a href="{published(name)}">{escape(title)}</a>'
        else:
            yield f'<a href="{published(name)}" aria-current="page">{escape(title)}</a>'
            for each in sections:
                yield f'<a class="section" href="#{anchor(each)}">{escape(each)}</a>'
