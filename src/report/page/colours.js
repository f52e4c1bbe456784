// Colour ramps whose lightness changes evenly in OKLab, so that equal steps look equal, also in grey.

function fromOklch(lightness, chroma, hueDegrees) {
  const a = chroma * Math.cos((hueDegrees * Math.PI) / 180);
  const b = chroma * Math.sin((hueDegrees * Math.PI) / 180);
  const l = (lightness + 0.3963378 * a + 0.2158038 * b) ** 3;
  const m = (lightness - 0.1055613 * a - 0.0638542 * b) ** 3;
  const s = (lightness - 0.0894842 * a - 1.2914855 * b) ** 3;
  const linear = [
    4.0767417 * l - 3.3077116 * m + 0.2309699 * s,
    -1.268438 * l + 2.6097574 * m - 0.3413194 * s,
    -0.0041961 * l - 0.7034186 * m + 1.7076147 * s,
  ];
  if (chroma > 0.001 && linear.some((part) => part < 0 || part > 1))
    return fromOklch(lightness, 0.98 * chroma, hueDegrees);
  return linear.map((part) =>
    Math.round(255 * (part <= 0.0031308 ? 12.92 * part : 1.055 * part ** (1 / 2.4) - 0.055)),
  );
}

// A cell's levels and states, as core/pictures.hpp has them.
const TOP = 251,
  NAN = 252,
  PLUS_INFINITY = 253,
  MINUS_INFINITY = 254,
  NONE = 255;
const [UNSEEN, EQUAL, PASSING, TOO_LOW, TOO_HIGH, DIFFERS, UNMATCHED] = range(7);

const ramp = (from, to) =>
  range(TOP + 1).map((level) => fromOklch(...from.map((part, i) => part + ((to[i] - part) * level) / TOP)));
const css = (colour) => `rgb(${colour})`;

const VALUE_RAMP = ramp([0.26, 0.11, 300], [0.94, 0.15, 100]);
const FAILING_RAMP = ramp([0.8, 0.17, 75], [0.36, 0.18, -20]);
const PASSING_RAMP = ramp([0.93, 0.015, 250], [0.76, 0.04, 250]);
const COLOURS = {
  fails: [192, 38, 45],
  passes: [139, 155, 176],
  reference: [150, 190, 240],
  candidate: [28, 35, 48],
  equal: [255, 255, 255],
  unseen: [236, 244, 236],
  tooLow: [33, 102, 200],
  tooHigh: [208, 48, 40],
  differs: [30, 30, 30],
  unmatched: [255, 0, 214],
};
const OFF_SCALE = {
  [NAN]: ["NaN", COLOURS.unmatched],
  [PLUS_INFINITY]: ["+infinity", [235, 40, 30]],
  [MINUS_INFINITY]: ["-infinity", [255, 150, 30]],
  [NONE]: ["no data", [214, 214, 214]],
};
