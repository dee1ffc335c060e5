// Keeps track of what the labeller has had on screen, since nothing else may be graded.

const GLANCE_MS = 400;
const TICK_MS = 50;
const LEAST_VISIBLE_PX = 40;

export class Sight {
  parts = [];

  constructor(frame, onChange) {
    Object.assign(this, { frame, onChange });
    setInterval(() => this.look(), TICK_MS);
  }

  watch(elements) {
    this.parts = elements.map((element) => ({ element, shownMs: 0, ended: false, needsScrolling: false }));
    this.lastLook = performance.now();
  }

  // A part is seen once it has been in view for a moment, and the labeller has got to its end.
  seen(index) {
    return this.parts[index].shownMs >= GLANCE_MS && this.parts[index].ended;
  }

  inView(index) {
    const frame = this.frame.getBoundingClientRect();
    const { top, bottom, height } = this.parts[index].element.getBoundingClientRect();
    return Math.min(bottom, frame.bottom) - Math.max(top, frame.top) >= Math.min(height - 1, LEAST_VISIBLE_PX);
  }

  needsScrolling(index) {
    return this.parts[index].needsScrolling;
  }

  look() {
    const now = performance.now();
    // A page that was busy or hidden has shown nothing meanwhile.
    const elapsed = Math.min(now - this.lastLook, 2 * TICK_MS);
    this.lastLook = now;
    if (document.hidden || this.parts.every((_, index) => this.seen(index))) return;
    const frame = this.frame.getBoundingClientRect();
    let changed = false;
    for (const [index, part] of this.parts.entries()) {
      if (this.seen(index) || !part.element.offsetParent) continue;
      const [inView, { bottom }] = [this.inView(index), part.element.getBoundingClientRect()];
      const loaded = [...part.element.querySelectorAll("img")].every((image) => image.complete);
      if (inView) part.shownMs += elapsed;
      part.ended ||= part.shownMs > 0 && loaded && bottom <= frame.bottom + 2;
      const needsScrolling = !this.seen(index) && !(inView && part.ended);
      changed ||= needsScrolling !== part.needsScrolling;
      part.needsScrolling = needsScrolling;
    }
    if (changed) this.onChange();
  }

  // Scrolls towards a part, by less than a screen so that nothing is passed over.
  advance(index) {
    const frame = this.frame.getBoundingClientRect();
    const { top, bottom } = this.parts[index].element.parentElement.getBoundingClientRect();
    const step = 0.85 * frame.height;
    if (bottom < frame.top + 2 * LEAST_VISIBLE_PX) this.reveal(index);
    else if (top > frame.top + step) this.frame.scrollBy(0, step);
    else this.frame.scrollBy(0, Math.min(step, Math.max(bottom - frame.bottom + 16, 0)));
  }

  // Shows a part from its start, unless there is no need to move.
  reveal(index) {
    const frame = this.frame.getBoundingClientRect();
    const card = this.parts[index].element.parentElement;
    const { top, bottom, height } = card.getBoundingClientRect();
    if ((top >= frame.top && bottom <= frame.bottom) || (this.seen(index) && this.inView(index))) return;
    card.scrollIntoView({ block: height < frame.height ? "nearest" : "start" });
  }
}
