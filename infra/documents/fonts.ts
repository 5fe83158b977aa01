import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { create, type Font, type GlyphRun } from "fontkit";
import { LRUCache } from "lru-cache";

/** Each of these packages has its family as many small files, and says in `unicode.json` which has which characters. */
const FAMILIES = ["noto-sans", "noto-sans-sc", "noto-sans-jp", "noto-sans-tc", "noto-sans-kr"] as const;
type Family = (typeof FAMILIES)[number];

/** Chinese, Japanese and Korean share characters, and draw some of them differently. */
const FAMILY_BY_COUNTRY: Readonly<Record<string, Family>> = {
  JP: "noto-sans-jp",
  KR: "noto-sans-kr",
  TW: "noto-sans-tc",
  HK: "noto-sans-tc",
  MO: "noto-sans-tc",
};
/** A ligature would make copied text differ from what was written, in some readers. */
const FEATURES = { liga: false, clig: false };

export type Weight = 400 | 700;

interface Slice {
  readonly name: string;
  readonly ranges: readonly (readonly [first: number, last: number])[];
}

const { resolve } = createRequire(import.meta.url);
const slicesByFamily = new Map<Family, readonly Slice[]>();
const fonts = new LRUCache<string, Font>({ max: 64 });
const layouts = new LRUCache<string, GlyphRun>({ maxSize: 100_000, sizeCalculation: (_, key) => key.length });

/** The fonts of one document. The same character always gets the same one, whatever was rendered before. */
export class FontSet {
  readonly #families: readonly Family[];
  readonly #used = new Map<string, Font>();
  readonly #chosen = new Map<string, Font | undefined>();

  constructor(country: string | undefined) {
    this.#families = [...new Set([FAMILIES[0], FAMILY_BY_COUNTRY[country ?? ""] ?? FAMILIES[1], ...FAMILIES])];
  }

  /** Undefined where none has it. */
  fontFor(character: string, weight: Weight): Font | undefined {
    const key = weight + character;
    if (!this.#chosen.has(key)) this.#chosen.set(key, this.#find(character.codePointAt(0) as number, weight));
    return this.#chosen.get(key);
  }

  #find(point: number, weight: Weight): Font | undefined {
    for (const family of this.#families) {
      for (const { name, ranges } of slicesOf(family)) {
        if (!ranges.some(([first, last]) => first <= point && point <= last)) continue;
        const key = `${family}-${name}-${weight}`;
        const font = this.#used.get(key) ?? fonts.get(key) ?? openFont(family, name, weight, key);
        this.#used.set(key, font);
        fonts.set(key, font);
        if (font.hasGlyphForCodePoint(point)) return font;
      }
    }
    return undefined;
  }
}

/** As in a style sheet, the last that has a character wins. */
function slicesOf(family: Family): readonly Slice[] {
  let slices = slicesByFamily.get(family);
  if (slices === undefined) {
    const listed: Record<string, string> = JSON.parse(fileOf(family, "unicode.json").toString());
    slices = Object.entries(listed)
      .map(([name, text]) => ({ name: name.replace(/[[\]]/g, ""), ranges: text.split(",").map(rangeOf) }))
      .sort((a, b) => Number(b.name === "latin") - Number(a.name === "latin"));
    slicesByFamily.set(family, slices);
  }
  return slices;
}

function rangeOf(text: string): [number, number] {
  const [first = "", last = first] = text.trim().slice("U+".length).split("-");
  return [Number.parseInt(first, 16), Number.parseInt(last, 16)];
}

function fileOf(family: Family, path: string): Buffer {
  return readFileSync(resolve(`@fontsource-variable/${family}/${path}`));
}

/**
 * pdfkit takes fonts of one name for the same, so each gets its own. It also shapes every word anew in each document,
 * which would be most of an invoice's time, and scales the positions that it is given in place.
 */
function openFont(family: Family, slice: string, weight: Weight, name: string): Font {
  const file = create(fileOf(family, `files/${family}-${slice}-wght-normal.woff2`)) as Font;
  const font = file.getVariation({ wght: weight });
  const shape = font.layout.bind(font);
  function layout(text: string): GlyphRun {
    const key = `${name} ${text}`;
    const run = layouts.get(key) ?? shape(text, { ...FEATURES });
    layouts.set(key, run);
    return Object.create(run, { positions: { value: run.positions.map((position) => ({ ...position })) } });
  }
  return Object.defineProperties(font, { postscriptName: { value: name }, layout: { value: layout } });
}
