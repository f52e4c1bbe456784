// Reads the pictures that html_pictures.cpp writes.

/** A box of an array, in cells of four bytes: the levels of reference, candidate and error, then the state. */
class Raster {
  constructor(data, pictures) {
    Object.assign(this, data, {base: pictures.base, reversed: pictures.reversed});
    const text = atob(data.cells);
    this.bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    this.size = text.length / 4;
    this.counts = this.extent.map((length, axis) => Math.ceil(length / this.cell[axis]));
    this.strides = this.counts.map((_, axis) => this.counts.slice(axis + 1).reduce((a, b) => a * b, 1));
    this.focus = pictures.focus.map((index, axis) =>
      Math.floor((index - this.start[axis]) / this.cell[axis]),
    );
    this.anyFails = range(this.size).some((i) => this.fails(i));
  }

  level(i, side) {
    return this.bytes[4 * i + ["reference", "candidate", "error"].indexOf(side)];
  }
  state(i) {
    return this.bytes[4 * i + 3];
  }
  fails(i) {
    return this.state(i) > PASSING;
  }
  place(i, axis) {
    return Math.floor(i / this.strides[axis]) % this.counts[axis];
  }

  badness(i) {
    const level = (side) => (this.level(i, side) > TOP ? 0 : this.level(i, side) + 1);
    const group = this.fails(i) && this.state(i) !== UNMATCHED ? DIFFERS : this.state(i);
    return (group * 256 + level("error")) * 256 + level("reference");
  }

  /** Null for what is on no scale. */
  value(i, side) {
    const share = this.level(i, side) / TOP;
    if (share > 1) return null;
    if (side !== "error") return this[side][0] * (1 - share) + this[side][1] * share;
    const [low, high] = this.fails(i) ? this.failing : this.passing;
    return Math.min(low ** (1 - share) * high ** share, high);
  }

  axisName(axis) {
    return `${this.base ? "dimension" : "axis"} ${(this.reversed ? this.counts.length - 1 - axis : axis) + this.base}`;
  }

  /** The indices in a cell, as the caller writes them. */
  span(axis, place) {
    const first = this.start[axis] + place * this.cell[axis] + this.base;
    const last = Math.min(first + this.cell[axis], this.start[axis] + this.extent[axis] + this.base) - 1;
    return first === last ? `${first}` : `${first}..${last}`;
  }

  /** Cells are drawn alike, though the last may hold fewer elements. */
  scale(axis, count) {
    const first = this.start[axis] + this.base;
    const last = first + this.extent[axis] - 1;
    const at = (index) => (index - first + 0.5) / (this.cell[axis] * this.counts[axis]);
    const [indices, step] = roundNumbers(first, last, count, 1);
    return {at, ticks: indices.map((index) => [at(index), valueText(index, step)])};
  }

  describe(i) {
    const spans = this.counts.map((_, axis) => this.span(axis, this.place(i, axis)));
    const index = (this.reversed ? spans.reverse() : spans).join(", ");
    const shown = (side) =>
      this.value(i, side) === null
        ? OFF_SCALE[this.level(i, side)][0]
        : `\u2248 ${valueText(this.value(i, side), this[side][1] / 100 - this[side][0] / 100)}`;
    const error =
      this.value(i, "error") === null ? "" : `, error \u2248 ${errorText(this.value(i, "error"))}`;
    const state = [
      "in a block that passed",
      "equal",
      "passes",
      "too low",
      "too high",
      "differs",
      "does not match",
    ];
    return (
      `${this.base ? `(${index})` : `[${index}]`} ${state[this.state(i)]}: reference ${shown("reference")}` +
      (this.state(i) === UNSEEN ? "" : `, candidate ${shown("candidate")}${error}`)
    );
  }
}
