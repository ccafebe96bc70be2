"""Writes slides as one HTML file, which embeds deck.css and deck.js and needs no network."""

from collections.abc import Sequence
from pathlib import Path

from hwperf.report.derivation import Derivation, Step
from hwperf.report.document import Block, Listing, Page, Paragraph, Span, Table
from hwperf.report.html import pages as html_pages
from hwperf.report.html.pages import escaped, tag
from hwperf.report.slides import layout
from hwperf.report.slides.typeset import Notation, typeset

_NOTATION = Notation(
    name=lambda name: tag("var", name),
    text=lambda text: escaped(text).replace(" ", "&nbsp;"),
    product="%s × %s",
    difference="%s − %s",
    fraction='<span class="fraction"><span>%s</span><span>%s</span></span>',
    power="%s<sup>%s</sup>",
    brackets="(%s)",
    roundings={name: f'<span class="{name}">%s</span>' for name in ("ceil", "floor")},
)


def _span(span: Span) -> str:
    text = escaped(span.text)
    for name, wanted in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        text = f"<{name}>{text}</{name}>" if wanted else text
    return text


def _paragraph(paragraph: Paragraph) -> str:
    text = "".join(map(_span, paragraph.spans))
    if paragraph.depth:
        marker = tag("span", paragraph.marker.replace("-", "•"), ' class="marker"')
        return f'<p style="margin-left:{1.4 * paragraph.depth:g}em">{marker}{text}</p>'
    return f'<p class="verdict">{text}</p>' if paragraph.is_verdict else f"<p>{text}</p>"


def _step(step: Step) -> str:
    formula, *numbers, result = typeset(step, _NOTATION)
    rest = " = ".join([*numbers, f"<strong>{result}</strong>"])
    name = f"<div>{tag('var', step.shown_name)}</div>"
    if layout.on_one_line(step):
        return f"{name}<div>= {formula} = {rest}</div>"
    return f"{name}<div>= {formula}</div><div></div><div>= {rest}</div>"


def _block(block: Block, frame: Page) -> str:
    if isinstance(block, Paragraph):
        return _paragraph(block)
    if isinstance(block, Table):
        return html_pages.table_of(block)
    if isinstance(block, Listing):
        return html_pages.listing_of(block.lines)
    if isinstance(block, Derivation):
        steps = f'<div class="working">{"".join(map(_step, block.steps))}</div>'
        return tag("h3", block.title) + steps + "".join(tag("p", line) for line in block.legend)
    svg = layout.picture_file(block, frame, "svg")
    return f"<figure>{html_pages.image_of(svg, 'svg+xml', block.description)}</figure>"


def _section(frame: Page, footer: str, position: str) -> str:
    heading = tag("h1" if frame.is_cover else "h2", frame.title)
    body = "\n".join(_block(block, frame) for block in frame.blocks)
    kind = "slide cover" if frame.is_cover else "slide"
    foot = f"<footer>{tag('span', footer)}{tag('span', position)}</footer>"
    return f'<section class="{kind}"><div class="body">{heading}\n{body}</div>{foot}</section>'


def to_html_deck(slides: Sequence[Page]) -> str:
    style, script = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("deck.css", "deck.js")
    )
    title, frames = slides[0].title, layout.frames_of(slides)
    sections = (_section(frame, title, f"{n} / {len(frames)}") for n, frame in enumerate(frames, 1))
    return html_pages.document(title, style, "\n".join([*sections, f"<script>{script}</script>"]))
