// The labelling page. The server decides what is shown; this keeps only the grades of the item in view.

import { $, answerBodies, element, showCard, toggle } from "./card.js";
import { keysFor, NUMERAL, Strokes } from "./keys.js";
import { Sight } from "./sight.js";

const TASKS = { grade: "Grade each answer", better: "Pick the better answer", class: "Pick the right class" };
const BETTER = ["Answer 1", "Answer 2", "Equally good"];
const UNSAVED = { answer: "This answer is not saved yet. ", undo: "The undo is not confirmed yet. " };
const CLASSES_ON_OFFER = 10;
const [STILL_HERE_MS, POLL_MS, CONFIRM_MS, NOTICE_MS] = [10_000, 2_000, 10_000, 6_000];
const [AHEAD_MS, DOUBLE_TAP_MS] = [100, 400];

const token = new URLSearchParams(location.search).get("token");
const browser = (localStorage.seat ??= crypto.getRandomValues(new Uint32Array(3)).join("-"));
const sight = new Sight($("main"), showReadiness);
const strokes = new Strokes(pick, showReadiness);

let setup, view, timer, undoTimer, noticeTimer;
let picks = []; // Positions in setup.choices, or null for "cannot tell".
let offered = [];
let keys = new Map();
let busy = false;
let lastHeard = 0;
let lastPress = {};

async function post(action, fields = {}) {
  const name = localStorage.name;
  // Two people may take turns at one browser, and each can then check the other.
  const seat = setup?.overlap ? `${browser} ${name.toLowerCase()}`.slice(0, 80) : browser;
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: JSON.stringify({ seat, name, ...fields }),
    signal: AbortSignal.timeout(40_000),
  });
  const reply = await response.json();
  if (!response.ok) throw new RangeError(reply.error);
  return reply;
}

// Nothing moves on until the server has the answer on disk, and a failed request is sent again.
async function act(action, fields) {
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  let reply;
  try {
    reply = await post(action, fields);
  } catch (error) {
    if (error instanceof RangeError) {
      busy = false;
      picks = picks.slice(0, needed() - 1);
      if (view?.card) showControls();
      return notify(error.message, true);
    }
    if (view?.state !== "finished") notify(`${UNSAVED[action] ?? ""}The server is not answering; trying again…`, true);
    return setTimeout(() => ((busy = false), act(action, fields)), 1000);
  }
  busy = false;
  show(reply);
}

function notify(text, fault = false) {
  clearTimeout(noticeTimer);
  $("#notice").textContent = text;
  $("#notice").classList.toggle("fault", fault);
  if (text && !fault) noticeTimer = setTimeout(() => notify(""), NOTICE_MS);
}

function showOnly(id) {
  for (const screen of ["welcome", "item", "message"]) $(`#${screen}`).hidden = screen !== id;
  $("#controls").hidden = id === "welcome" || (id === "message" && !view.undo);
  $("#tools").hidden = id === "welcome";
  $("#tools").className = id;
}

function welcome() {
  if (busy) return;
  clearTimeout(timer);
  strokes.cancel();
  showOnly("welcome");
  $("#name").value = localStorage.name ?? "";
  $(localStorage.name ? "#welcome .primary" : "#name").focus({ preventScroll: true });
}

function show(next) {
  const sameCard = next.card && next.card.key === view?.card?.key;
  view = next;
  lastHeard = Date.now();
  showProgress();
  notify(view.notice);
  clearTimeout(undoTimer);
  if (view.undo) undoTimer = setTimeout(() => ((view.undo = null), showUndo()), view.undo.seconds * 1000);
  showOnly(view.card ? "item" : "message");
  if (!sameCard || picks.length === needed()) picks = [];
  if (!view.card) showMessage();
  else if (!sameCard) beginCard();
  showControls();
  if (picks.length) sight.reveal(current());
  if (view.card) $("main").focus();
}

function showProgress() {
  const [answered, most] = [view.answered, view.most].map((count) => count?.toLocaleString());
  $("#progress").hidden = false;
  Object.assign($("#bar"), { hidden: !most, max: view.most ?? 1, value: view.answered });
  $("#count").textContent = most ? `${answered} of at most ${most}` : `${answered} answered`;
  const asides = [
    ...(view.yours === view.answered ? [] : [`${view.yours.toLocaleString()} by you`]),
    ...(most || !view.card ? [] : ["the audit ends as soon as it can tell"]),
  ];
  $("#yours").textContent = asides.map((aside) => `· ${aside}`).join(" ");
  $("#who").textContent = localStorage.name;
}

function showMessage() {
  sight.watch([]);
  $("#message h1").textContent = view.headline;
  $("#message p").textContent = view.message;
  const confirming = view.state === "confirm";
  $("#confirm").hidden = !confirming;
  timer = setTimeout(() => act(confirming ? "confirm" : "next"), confirming ? CONFIRM_MS : POLL_MS);
}

function beginCard() {
  showCard(view.card);
  setTimeout(() => post("ahead").catch(() => {}), AHEAD_MS);
  sight.watch(setup.ask === "class" ? [$("#given")] : answerBodies());
  if ($("#search").value) search("");
  // A reload loses none of the grades given so far on a card with many answers.
  const [key, name, earlier] = JSON.parse(sessionStorage.picks ?? "[]");
  if (key === view.card.key && name === localStorage.name) picks = earlier;
}

function needed() {
  return setup.ask === "grade" ? (view?.card?.answers.length ?? 1) : 1;
}

function current() {
  return Math.min(picks.length, needed() - 1);
}

// What the next pick is about: one answer, both, or the question.
function targets() {
  return setup.ask === "grade" ? [current()] : [...sight.parts.keys()];
}

function unread() {
  return view?.card ? targets().find((part) => sight.needsScrolling(part)) : undefined;
}

function manyClasses() {
  return setup.ask === "class" && setup.choices.length > CLASSES_ON_OFFER;
}

function searched() {
  return $("#search").value.trim().toLowerCase();
}

// The choices with a button in the footer. Of many classes, those proposed, or the best match of a search.
function onOffer() {
  const all = [...setup.choices.keys()];
  if (!manyClasses()) return all;
  if (!searched()) return view.card.proposed.map((name) => setup.choices.indexOf(name)).filter((at) => at >= 0);
  const found = all.filter((position) => !$("#classes .body").children[position].hidden);
  const exact = found.filter((position) => setup.choices[position].toLowerCase() === searched());
  return [...exact, ...found].slice(0, 1);
}

function search(words) {
  $("#search").value = words;
  const buttons = [...$("#classes .body").children];
  for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(searched());
  const count = buttons.filter((button) => !button.hidden).length.toLocaleString();
  $("#classes h2").textContent = searched() ? `Classes that match: ${count}` : `All ${count} classes`;
}

function choiceButton(position, key) {
  const name = (setup.ask === "better" ? BETTER : setup.choices)[position];
  const button = element("button", "", element("bdi", "", name));
  if (key && key !== name) button.append(element("kbd", "", key.length > 1 ? key : key.toUpperCase()));
  onTap(button, () => (strokes.cancel(), pick(position)), `choice ${position}`);
  return button;
}

function showControls() {
  const { card } = view;
  $("#search").hidden = !card || !manyClasses();
  $("#unsure").hidden = !card;
  offered = card ? onOffer() : [];
  const own = keysFor(setup.ask, offered.map((position) => setup.choices[position]), setup.choices);
  keys = new Map(offered.flatMap((position, place) => own[place].map((key) => [key, position])));
  if (card && manyClasses()) setup.choices.forEach((name, position) => NUMERAL.test(name) && keys.set(name, position));
  if (keys.get("n") === 0 && keys.get("y") === 1 && String(setup.grades) === "0,1") keys.set("0", 0).set("1", 1);
  $("#choices").replaceChildren(
    ...offered.map((position, place) => choiceButton(position, searched() ? "Enter" : own[place][0])),
  );
  if (card && setup.ask === "grade") {
    document.querySelectorAll(".answer").forEach((answer, side) => {
      answer.classList.toggle("current", side === current());
      const badge = answer.querySelector("h2 span");
      badge.textContent = side < picks.length ? (setup.choices[picks[side]] ?? "Cannot tell") : "";
    });
  }
  sessionStorage.picks = JSON.stringify(card && picks.length < needed() ? [card.key, localStorage.name, picks] : []);
  showReadiness();
  showUndo();
}

function showReadiness() {
  if (!view) return;
  const answer = needed() === 1 ? "The answer" : `Answer ${current() + 1}${needed() > 2 ? ` of ${needed()}` : ""}`;
  const prompts = { grade: `${answer} is`, better: "Which is better?", class: "The class is" };
  const prompt = view.card ? `${prompts[setup.ask]} ${strokes.typed && `${strokes.typed}…`}`.trim() : "";
  // With room for its longest wording, the prompt never pushes the buttons along.
  $("#prompt").classList.toggle("roomier", setup.systems > 2 || setup.choices.some((name) => /^[-\d.]{2,}$/.test(name)));
  if ($("#prompt").textContent !== prompt) $("#prompt").textContent = prompt;
  $("#more").hidden = unread() === undefined;
  $("#controls").classList.toggle("unread", unread() !== undefined);
}

function showUndo() {
  $("#undo").disabled = !picks.length && !view.undo;
}

function readOn() {
  if (unread() !== undefined) sight.advance(unread());
}

// Whether what would be graded has been on screen. If not, the labeller is taken towards it.
function ready() {
  if (busy || !view.card) return false;
  sight.look();
  if (!targets().every((part) => sight.seen(part))) {
    notify(`Not graded: ${unread() === undefined ? "it had only just appeared" : "read to the end first"}.`);
    readOn();
  } else if (setup.ask === "grade" && !sight.inView(current())) {
    // The labeller has scrolled on, and may mean the answer that is now in view.
    notify("Not graded: the outlined answer comes first.");
    sight.reveal(current());
  } else return true;
  return false;
}

function pick(position) {
  if (!ready()) return;
  notify("");
  picks.push(position);
  if (picks.length === needed()) act("answer", { key: view.card.key, picks });
  else sight.reveal(current());
  showControls();
}

function undo() {
  if (strokes.typed) return strokes.cancel();
  if (busy || $("#undo").disabled) return;
  if (!picks.length) return act("undo", { key: view.undo.key });
  picks.pop();
  notify("");
  showControls();
  sight.reveal(current());
}

// The second half of a double tap would land on another answer.
function isDoubleTap(control) {
  const [before, now] = [lastPress, performance.now()];
  lastPress = { control, at: now };
  const double = before.control === control && now - before.at < DOUBLE_TAP_MS;
  if (double && view?.card && !busy && control !== "undo") notify("A double press counts once.");
  return double;
}

function onTap(button, action, control) {
  button.addEventListener("click", (event) => {
    if (event.detail && view?.card) $("main").focus(); // Or Space would press the button again.
    if (!(control && isDoubleTap(control))) action();
  });
}

function onKey(event) {
  if (!view || !$("#welcome").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target === $("#search")) {
    const chosen = key === "enter" && !event.repeat && !event.isComposing && searched() && offered.length;
    if (chosen) pick(offered[0]);
    if (key === "escape") $("main").focus();
    return;
  }
  if (["enter", " "].includes(key) && event.target.closest("button")) return event.repeat && event.preventDefault();
  const unsure = () => isDoubleTap("unsure") || (strokes.cancel(), pick(null));
  const back = () => isDoubleTap("undo") || undo();
  const actions = {
    ...{ c: unsure, "?": unsure, u: back, backspace: back, i: welcome, "/": () => $("#search").focus() },
    ...{ t: () => toggle("raw"), d: () => toggle("differences") },
    enter: () => (view.state === "confirm" ? isDoubleTap("enter") || act("confirm") : strokes.finish()),
    ...(unread() === undefined ? {} : { " ": () => (event.shiftKey ? $("main").scrollBy(0, -300) : readOn()) }),
  };
  const action = Object.hasOwn(actions, key) ? actions[key] : key.length === 1 || keys.has(key) ? type : undefined;
  if (!action || (key === " " && action === type)) return;
  event.preventDefault();
  if (!event.repeat || key === " ") action(key === "," ? "." : key);
}

function type(stroke) {
  if (strokes.typed && strokes.continues(keys, stroke)) return strokes.add(keys, stroke);
  if (isDoubleTap(stroke)) return;
  if (strokes.typed) {
    // A number that is not on the scale gives no grade, rather than that of its first digit.
    notify(`${strokes.typed}${stroke} is not one of the choices.`);
    return strokes.cancel();
  }
  if (strokes.continues(keys, stroke) && ready()) strokes.add(keys, stroke);
}

// An item is handed on when its labeller goes quiet, so reading it must count as being here.
function stillHere() {
  if (!view?.card || busy || Date.now() - lastHeard < STILL_HERE_MS) return;
  lastHeard = Date.now();
  post("here", { key: view.card.key }).catch(() => {});
}

onTap($("#unsure"), () => (strokes.cancel(), pick(null)), "unsure");
onTap($("#undo"), undo, "undo");
onTap($("#more"), readOn);
onTap($("#help"), welcome);
onTap($("#confirm"), () => act("confirm"));
for (const mode of ["raw", "differences"]) onTap($(`#${mode}`), () => toggle(mode));
$("#search").addEventListener("input", () => (search($("#search").value), showControls()));
$("#welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  if (localStorage.name !== $("#name").value.trim()) picks = [];
  localStorage.name = $("#name").value.trim();
  localStorage.introduced = token;
  act("next");
});
document.addEventListener("keydown", onKey);
for (const sign of ["pointermove", "keyup", "scroll"]) document.addEventListener(sign, stillHere, true);

setup = await post("setup");
$("#task").textContent = TASKS[setup.ask];
$("#blind").hidden = setup.systems === 1;
$("#masked").hidden = !setup.masked;
$("#twice").hidden = !setup.overlap;
Object.assign($("#instructions"), { hidden: !setup.instructions, innerHTML: setup.instructions });
if (manyClasses()) {
  $("#classes").hidden = false;
  for (const position of setup.choices.keys()) $("#classes .body").append(choiceButton(position));
  search("");
}
if (localStorage.introduced === token) act("next");
else welcome();
