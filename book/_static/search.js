// Searches the passages that rendering/search_index.py lists, and marks the one that a result leads to.
(() => {
  const RESULTS_AT_ONCE = 20;
  const EXCERPT_LENGTH = 260;
  const KIND_SCORES = { title: 6, prose: 3, row: 2, exercise: 1, formula: 1, code: 0 };

  // A symbol is found by its name, and the name by its symbol.
  const SPELLINGS = [
    ["α", "alpha"], ["β", "beta"], ["γ", "gamma"], ["δ", "delta"], ["ε", "ϵ", "epsilon", "varepsilon"],
    ["η", "eta"], ["θ", "theta"], ["κ", "kappa"], ["λ", "lambda"], ["μ", "mu"], ["ν", "nu"], ["π", "pi"],
    ["ρ", "rho"], ["σ", "sigma"], ["τ", "tau"], ["φ", "ϕ", "phi"], ["'", "’"], ["-", "−", "–"],
  ];

  // Where American and British spelling differ: what comes before, the two forms, and what comes after.
  const VARIANTS = [
    ["[a-z]{3}[iy]", "[sz]", "[aei]|$"], ["[a-z]{3}", "ou?r", ""], ["[a-z]{2}[ae]", "ll?", "e[dr]|ing"],
    ["licen|defen|offen", "[cs]", "e"], ["cent|met", "(?:ere?|re?)", ""], ["judg|ledg", "e?m", "ent"],
    ["^gr", "[ae]", "y"], ["^art", "[ei]", "fact"], ["^s", "[ck]", "eptic"],
  ];
  const ANY_VARIANT = new RegExp(VARIANTS.map(([before, forms, after]) => `(?<=${before})(${forms})(?=${after})`).join("|"), "g");
  const eitherSpelling = letters => letters
    .replace(ANY_VARIANT, (_, ...groups) => VARIANTS[groups.findIndex(group => group !== undefined)][1]);

  const withoutAccents = text => text.replace(/[À-ž]/g, letter => letter.normalize("NFD")[0]);

  function wordSource(word) {
    return word.match(/[a-z]+|./gu).map(piece => {
      const spellings = SPELLINGS.find(group => group.includes(piece));
      if (piece === "-") return `[${spellings.join("")}\\s]`;
      if (piece === "_") return "[_\\s]";
      if (spellings) return `(?:${spellings.join("|")})`;
      return eitherSpelling(piece.replace(/[.*+?^$()|[\]/]/, "\\$&"));
    }).join("");
  }

  // A word matches from its start, so "judge" finds "judges"; a number or a short word matches only whole.
  function pattern(words) {
    const last = words.at(-1);
    const start = /^\d/.test(words[0]) ? "(?<![\\p{L}\\d]|\\d[.,])" : "(?<![\\p{L}\\d])";
    const end = /\d$/.test(last) ? "(?![.,]?\\d)" : last.length < 3 ? "(?!\\p{L})" : "";
    return new RegExp(start + words.map(wordSource).join("[\\s(),:\\-–]+") + end, "giu");
  }

  function parse(query) {
    const words = withoutAccents(query).toLowerCase().replace(/[\\{}$"“”]/g, "").split(/\s+/).filter(Boolean);
    if (!words.length) return null;
    const phrase = pattern(words);
    return { phrase, words: /^\s*["“].*["”]\s*$/.test(query) ? [phrase] : words.map(word => pattern([word])) };
  }

  const spans = (text, patterns) => patterns
    .flatMap(each => [...withoutAccents(text).matchAll(each)])
    .map(match => [match.index, match.index + match[0].length])
    .sort((one, other) => one[0] - other[0]);

  const patternsFor = (text, query) => (spans(text, [query.phrase]).length ? [query.phrase] : query.words);

  function marked(text, patterns) {
    const pieces = [];
    let position = 0;
    for (const [start, end] of spans(text, patterns)) {
      if (start < position) continue;
      pieces.push(text.slice(position, start), element("mark", text.slice(start, end)));
      position = end;
    }
    return [...pieces, text.slice(position)];
  }

  function element(name, ...children) {
    const made = document.createElement(name);
    made.append(...children);
    return made;
  }

  // The exact phrase outranks everything. Then titles come first; ties keep the book's order, in which a
  // term is explained before it is used.
  function score({ text, kind, section }, query) {
    if (!query.words.every(word => spans(text, [word]).length)) return null;
    const hasPhrase = within => spans(within, [query.phrase]).length > 0;
    return KIND_SCORES[kind] + 10 * hasPhrase(text) + hasPhrase(section);
  }

  function excerpt(text, query) {
    const patterns = patternsFor(text, query);
    const [[first]] = spans(text, patterns);
    const start = first < 100 ? 0 : text.lastIndexOf(" ", first - 80) + 1;
    const end = text.indexOf(" ", Math.max(start + EXCERPT_LENGTH, first + 80));
    const shown = end < 0 ? text.slice(start) : `${text.slice(start, end)} …`;
    return marked(start ? `… ${shown}` : shown, patterns);
  }

  function result({ page, passage, position }, typed, query) {
    const link = element("a", passage.section === page.title ? page.title : `${page.title} › ${passage.section}`);
    link.href = `${page.url}?${new URLSearchParams({ mark: typed })}#${passage.id}`;
    const following = passage.kind === "title" ? page.passages[position + 1]?.text ?? "" : "";
    const text = element("p", ...excerpt(following ? `${passage.text} · ${following}` : passage.text, query));
    text.className = passage.kind;
    return element("li", link, text);
  }

  function showResults(box, typed) {
    const query = parse(typed);
    if (!query) return;
    document.querySelectorAll("input[name=q]").forEach(input => { input.value = typed; });
    const found = BOOK_PAGES
      .flatMap(page => page.passages.map((passage, position) => ({ page, passage, position, score: score(passage, query) })))
      .filter(hit => hit.score !== null)
      .sort((one, other) => other.score - one.score);
    const [status, list, more] = box.children;
    status.textContent = found.length
      ? `${found.length} ${found.length === 1 ? "passage matches" : "passages match"}.`
      : `No passage holds “${typed}”. Try fewer words, or the start of a word.`;
    more.onclick = () => {
      list.append(...found.splice(0, RESULTS_AT_ONCE).map(hit => result(hit, typed, query)));
      more.hidden = !found.length;
    };
    more.onclick();
  }

  function markPassage(passage, query) {
    passage.classList.add("found");
    const patterns = patternsFor(passage.textContent, query);
    const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter(each => !each.parentElement.closest(".math"))) {
      text.replaceWith(...marked(text.data, patterns));
    }
  }

  // Formulas and figures move everything below them as they arrive, so the browser's own jump falls short.
  async function land(typed) {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    const [navigation] = performance.getEntriesByType("navigation");
    if (!target) return;
    const query = parse(typed);
    if (query) markPassage(target, query);
    let readerMoved = navigation?.type === "back_forward";
    for (const gesture of ["wheel", "touchmove", "keydown"]) addEventListener(gesture, () => { readerMoved = true; });
    await new Promise(loaded => addEventListener("load", loaded));
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    target.closest(".toggle-hidden")?.querySelector(".toggle-button").click();
    target.closest("details")?.setAttribute("open", "");
    if (readerMoved) return;
    const block = query ? "center" : "start";
    const tall = query && target.offsetHeight > innerHeight / 2;
    ((tall && target.querySelector("mark")) || target).scrollIntoView({ block, behavior: "instant" });
  }

  const parameters = new URLSearchParams(location.search);
  const box = document.getElementById("search-results");
  if (box) showResults(box, parameters.get("q") ?? "");
  else land(parameters.get("mark") ?? "");
})();
