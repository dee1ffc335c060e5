// Which key gives which choice. A digit never stands for another number.

const RESERVED = "cdtui";
const ALPHABET = "abcdefghijklmnopqrstuvwxyz";
export const NUMERAL = /^-?\d*\.?\d+$/;

// For each name on offer, its keys; the first is the one on its button. A numeral may also be typed in full.
export function keysFor(ask, names, all) {
  if (ask === "better") return [["1", "arrowleft"], ["2", "arrowright"], ["=", "3"]];
  if (names.join().toLowerCase() === "wrong,right") return [["n"], ["y"]];
  if (ask === "class" && !all.some((name) => /\p{N}/u.test(name))) {
    return names.map((_, place) => (place < 10 ? [String((place + 1) % 10)] : []));
  }
  const taken = new Set(RESERVED);
  const take = (letters) => {
    const letter = [...letters].find((letter) => ALPHABET.includes(letter) && !taken.has(letter));
    taken.add(letter);
    return letter;
  };
  const typed = names.map((name) => (NUMERAL.test(name) ? [name.replace(/^(\d)\.0+$/, "$1")] : []));
  const hints = names.map((name) => ({ 10: "x", 0.5: "h" })[Number(name)] ?? name.toLowerCase());
  // Every name has a chance at its initial before another takes that letter.
  const initials = hints.map((hint, place) => (typed[place][0]?.length === 1 ? typed[place][0] : take(hint[0])));
  return initials.map((initial, place) => {
    const key = initial ?? (typed[place].length ? typed[place][0] : take(hints[place] + ALPHABET));
    return key ? [...new Set([key, ...typed[place]])] : [];
  });
}

const NEXT_DIGIT_MS = 900;

// Reads keys that may be several strokes long. On a scale up to 10, a 1 waits to see whether a 0 follows.
export class Strokes {
  typed = "";

  constructor(onChoice, onChange) {
    Object.assign(this, { onChoice, onChange });
  }

  // `keys` maps each key to its choice.
  continues(keys, stroke) {
    const typed = this.typed + stroke;
    return [...keys.keys()].some((key) => key === typed || (NUMERAL.test(key) && key.startsWith(typed)));
  }

  add(keys, stroke) {
    clearTimeout(this.timer);
    this.typed += stroke;
    this.choice = keys.get(this.typed);
    const longer = (key) => NUMERAL.test(key) && key !== this.typed && key.startsWith(this.typed);
    if (![...keys.keys()].some(longer)) return this.finish();
    this.timer = setTimeout(() => this.finish(), NEXT_DIGIT_MS);
    this.onChange();
  }

  finish() {
    const { choice } = this;
    this.cancel();
    if (choice !== undefined) this.onChoice(choice);
  }

  cancel() {
    clearTimeout(this.timer);
    Object.assign(this, { typed: "", choice: undefined });
    this.onChange();
  }
}
