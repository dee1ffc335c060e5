"""Scripts that list what is wrong with a page. They run in any browser."""

UNFOLD = """() => {
  document.querySelectorAll('.toggle-hidden').forEach(box => box.classList.remove('toggle-hidden'));
  document.querySelectorAll('article details').forEach(box => { box.open = true });
}"""

# MathJax shows an undefined macro as red text, and marks no error.
BAD_FORMULAS = """() => [...document.querySelectorAll('article .math')]
  .filter(formula => !formula.querySelector('mjx-container')
    || formula.querySelector('mjx-merror, [mathcolor="red"], [style*="color: red"]'))
  .map(formula => formula.textContent.slice(0, 120))"""

LEFTOVER_MARKUP = r"""() => {
  const prose = document.querySelector('article').cloneNode(true);
  prose.querySelectorAll('pre, code, script, style, .math').forEach(node => node.remove());
  const markup = /.{0,40}(\$[^\d\s]|\\[a-zA-Z]{2,}|\{(glue|numref|prf|cite)|``).{0,40}/g;
  return prose.textContent.match(markup) ?? [];
}"""

BAD_FIGURES = """() => [...document.querySelectorAll('article img')]
  .filter(image => !image.naturalWidth || !image.closest('figure')?.querySelector('figcaption')
    || image.alt.split(' ').length < 4)
  .map(image => image.closest('figure')?.id ?? image.src)"""

# Content may be wider than the screen only inside a box that scrolls.
OVERFLOWING = """() => {
  const article = document.querySelector('article');
  const edge = Math.min(article.getBoundingClientRect().right, document.documentElement.clientWidth) + 2;
  const scrolls = box => box !== article
    && (['auto', 'scroll'].includes(getComputedStyle(box).overflowX) || scrolls(box.parentElement));
  return [...article.querySelectorAll('p, pre, table, img, svg, canvas, input, mjx-math, h1, h2, h3')]
    .filter(node => node.getBoundingClientRect().right > edge && !scrolls(node.parentElement))
    .map(node => `${node.tagName}: ${node.parentElement.textContent.trim().slice(0, 80)}`);
}"""

CUT_BY_ITS_NUMBER = """() => [...document.querySelectorAll('article .eqno ~ mjx-container[display]')]
  .filter(formula => formula.scrollWidth > formula.clientWidth + 2
    && formula.clientWidth < formula.parentElement.clientWidth - 2)
  .map(formula => formula.parentElement.id)"""

# The sign follows a change of size a few frames later.
SCROLLING_UNSIGNED = """async () => {
  await new Promise(requestAnimationFrame);
  await document.fonts.ready;
  for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll('article *:not(mjx-container *, pre *)')]
    .filter(box => box.scrollWidth > box.clientWidth + 2 && box.clientWidth
      && ['auto', 'scroll'].includes(getComputedStyle(box).overflowX)
      && !getComputedStyle(box, '::before').content.includes('Scroll'))
    .map(box => `${box.tagName}: ${box.textContent.trim().slice(0, 80)}`);
}"""

# A line of printed text, or a word of a result, that the browser has put on two lines.
BROKEN_OUTPUT = r"""() => [...document.querySelectorAll('article .cell_output .output')].flatMap(output => {
  const walker = document.createTreeWalker(output, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
  while (walker.nextNode()) {
    const text = walker.currentNode;
    for (const piece of text.data.matchAll(text.parentElement.closest('.stream') ? /.+/g : /\w+/g)) {
      range.setStart(text, piece.index);
      range.setEnd(text, piece.index + piece[0].length);
      if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.push(piece[0]);
    }
  }
  return broken;
})"""

TOO_WIDE = """() => [document.documentElement].filter(page => page.scrollWidth > page.clientWidth)
  .map(page => page.scrollWidth)"""

CHECKS = {
    "formula": BAD_FORMULAS,
    "markup": LEFTOVER_MARKUP,
    "figure": BAD_FIGURES,
    "overflow": OVERFLOWING,
    "number": CUT_BY_ITS_NUMBER,
    "scrolling": SCROLLING_UNSIGNED,
    "output": BROKEN_OUTPUT,
    "width": TOO_WIDE,
}


def faults_of(page):
    page.evaluate(UNFOLD)
    return {kind: faults for kind, check in CHECKS.items() if (faults := page.evaluate(check))}
