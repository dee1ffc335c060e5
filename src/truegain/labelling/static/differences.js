// Marks the words on which answers differ. The marks are painted over the text, which is left as it is.

// Scripts that put no spaces between words are compared letter by letter.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+|\S`, "gu");
const WORD_OR_ODD_SPACE = new RegExp(String.raw`${WORD.source}|[^\S\n]{2,}|[^\S \n]`, "gu");
const MOST_CELLS = 30_000_000;

export const canMark = Boolean(window.CSS.highlights);

export function markDifferences(answers, raw) {
  const words = answers.map((answer) => wordsOf(answer, raw));
  const marked = words.map(() => new Set());
  // Each answer is set against the first, and the first against them all.
  for (let side = 1; side < words.length; side++) {
    const [first, other] = unmatched(...[0, side].map((at) => words[at].map((word) => word.text)));
    for (const place of first) marked[0].add(place);
    for (const place of other) marked[side].add(place);
  }
  const highlight = new Highlight();
  words.forEach((own, side) => {
    let range;
    own.forEach(({ node, at, text }, place) => {
      if (!marked[side].has(place)) return (range = undefined);
      if (range?.endContainer !== node) {
        highlight.add((range = new Range()));
        range.setStart(node, at);
        node.parentElement.closest(".fold")?.classList.add("differs");
      }
      range.setEnd(node, at + text.length);
    });
  });
  CSS.highlights.set("differs", highlight);
}

export function clearDifferences() {
  CSS.highlights?.delete("differs");
  for (const fold of document.querySelectorAll(".differs")) fold.classList.remove("differs");
}

function wordsOf(answer, raw) {
  const words = [];
  for (const part of answer.querySelectorAll(`.call > b, ${raw ? ".raw" : ".rendered"}`)) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      for (const found of node.data.matchAll(WORD_OR_ODD_SPACE)) words.push({ node, at: found.index, text: found[0] });
    }
  }
  return words;
}

// The places in each list that are outside a longest common subsequence.
function unmatched(a, b) {
  const [onlyA, onlyB] = [[], []];
  const stride = Math.floor(Math.sqrt(MOST_CELLS));
  let [i, j] = [0, 0];
  // Very long texts are matched a stretch at a time.
  while (i < a.length && j < b.length) {
    const [left, right] = [a.slice(i, i + stride), b.slice(j, j + stride)];
    const width = right.length + 1;
    const common = new Uint16Array((left.length + 1) * width);
    for (let x = left.length - 1; x >= 0; x--) {
      for (let y = right.length - 1, at = x * width + y; y >= 0; y--, at--) {
        common[at] = left[x] === right[y] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
      }
    }
    for (let x = 0, y = 0; x < left.length && y < right.length; ) {
      if (left[x] === right[y]) x++, y++, i++, j++;
      else if (common[(x + 1) * width + y] >= common[x * width + y + 1]) x++, onlyA.push(i++);
      else y++, onlyB.push(j++);
    }
  }
  while (i < a.length) onlyA.push(i++);
  while (j < b.length) onlyB.push(j++);
  return [onlyA, onlyB];
}
