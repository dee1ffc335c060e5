// Lays out a card, whose parts the server has rendered, and the ways of looking at it.

import { canMark, clearDifferences, markDifferences } from "./differences.js";

export const $ = (selector) => document.querySelector(selector);
const modes = { raw: false, differences: false };
let rawByChoice = false;

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function answerBodies() {
  return [...document.querySelectorAll(".answer > .body")];
}

export function showCard(card) {
  for (const part of ["question", "opening", "reference"]) {
    $(`#${part}`).hidden = !card[part];
    $(`#${part} .body`).innerHTML = card[part];
  }
  $("#item").classList.add("arriving");
  const count = card.answers.length;
  $("#opening h2").textContent = `Conversation${count > 1 ? `, the same for ${count > 2 ? "all" : "both"} answers` : ""}`;
  $("#question").classList.toggle("long", $("#question .raw")?.textContent.length > 300);
  $("#answers").replaceChildren(
    ...card.answers.map((html, side) => {
      const body = Object.assign(element("div", "body"), { innerHTML: html });
      const title = count > 1 ? `Answer ${side + 1}` : "Answer";
      return element("section", "answer", element("h2", "", title, element("span")), body);
    }),
  );
  $("#answers").classList.toggle("runs", Boolean($("#answers .turn")));
  const alike = new Set(answerBodies().map(appearance)).size < count;
  modes.raw = rawByChoice || alike;
  $("#alike").hidden = rawByChoice || !alike;
  $("#differences").hidden = count < 2 || !canMark;
  applyModes();
  $("main").scrollTop = 0;
}

// Near enough what an answer looks like when formatted.
function appearance(body) {
  const parts = [...body.querySelectorAll(".rendered, .call > b, img")];
  return parts.map((part) => part.src ?? part.innerHTML).join("\n");
}

export function toggle(mode) {
  if ($(`#${mode}`).hidden) return;
  modes[mode] = !modes[mode];
  if (mode === "raw") [rawByChoice, $("#alike").hidden] = [modes.raw, true];
  applyModes();
}

function applyModes() {
  for (const [mode, on] of Object.entries(modes)) $(`#${mode}`).setAttribute("aria-pressed", on);
  $("#item").classList.toggle("as-written", modes.raw);
  clearDifferences();
  afterDrawing(() => {
    $("#item").classList.remove("arriving");
    const parts = [...document.querySelectorAll(".text :is(pre, table, .formula)")];
    for (const part of parts.filter((part) => part.scrollWidth > part.clientWidth + 2)) part.classList.add("wide");
    if (modes.differences && !$("#differences").hidden) markDifferences(answerBodies(), modes.raw);
  });
}

// What takes a while with long answers waits until their start is on screen.
function afterDrawing(work) {
  requestAnimationFrame(() => setTimeout(work, 30));
}

$("#item").addEventListener("click", ({ target }) => {
  if (!target.matches(".unfold")) return;
  target.setAttribute("aria-expanded", target.parentElement.classList.toggle("open"));
  target.scrollIntoView({ block: "nearest" });
});
