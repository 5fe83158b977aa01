import type { Font } from "fontkit";
import type { FontSet, Weight } from "./fonts.js";

export interface Style {
  readonly size: number;
  readonly weight: Weight;
  readonly color: string;
}

export interface Paragraph {
  readonly text: string;
  readonly style: Style;
}

export interface Cell {
  readonly x: number;
  readonly width: number;
  readonly alignRight?: boolean;
  /** A figure is made smaller where it does not fit, and never broken. */
  readonly isFigure?: boolean;
  readonly paragraphs: readonly Paragraph[];
}

/** One line of text across the page. A page may end after any of them. */
export interface Strip {
  readonly height: number;
  readonly runs: readonly Run[];
  /** Where a rule through its middle begins and ends. */
  readonly rule?: readonly [from: number, to: number];
}

interface Run {
  readonly text: string;
  readonly font: Font;
  readonly style: Style;
  readonly x: number;
}

const LEADING = 1.45;
const BASELINE = 0.74;
const RULE_COLOR = "#c9ced6";
/** A word with its spaces, or one character of a script that is written without them. */
const WORD = /[^ \p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+ *|. */gsu;

/** Lays text out in columns, with a font for each character, which pdfkit does not do. */
export class Typesetter {
  constructor(
    private readonly pdf: PDFKit.PDFDocument,
    private readonly fonts: FontSet,
  ) {}

  /** Cells side by side. */
  row(cells: readonly Cell[]): Strip[] {
    const columns = cells.map((cell) => cell.paragraphs.flatMap((paragraph) => this.#linesOf(paragraph, cell)));
    return Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, index) => {
      const lines = columns.flatMap((column) => column[index] ?? []);
      return { height: Math.max(...lines.map(({ height }) => height)), runs: lines.flatMap(({ runs }) => runs) };
    });
  }

  draw({ height, runs, rule }: Strip, top: number): void {
    const middle = top + height / 2;
    if (rule) this.pdf.moveTo(rule[0], middle).lineTo(rule[1], middle).lineWidth(0.5).stroke(RULE_COLOR);
    for (const { text, font, style, x } of runs) {
      this.#select(font, style).fillColor(style.color);
      this.pdf.text(text, x, top + height * BASELINE, { lineBreak: false, baseline: "alphabetic" });
    }
  }

  #linesOf({ text, style }: Paragraph, cell: Cell): Strip[] {
    const lines = printable(text).split("\n");
    return (cell.isFigure ? lines : lines.flatMap((line) => this.#wrap(line, style, cell.width))).map((line) => {
      const width = this.#widthOf(line, style);
      const fitted = width > cell.width ? { ...style, size: (style.size * cell.width) / width } : style;
      let x = cell.alignRight ? cell.x + Math.max(cell.width - width, 0) : cell.x;
      const runs = this.#split(line, style.weight).map((piece): Run => {
        const run = { ...piece, style: fitted, x };
        x += this.#select(piece.font, fitted).widthOfString(piece.text);
        return run;
      });
      return { height: style.size * LEADING, runs };
    });
  }

  #wrap(text: string, style: Style, width: number): string[] {
    if (this.#widthOf(text, style) <= width) return [text];
    const words = text.match(WORD) ?? [];
    const pieces = words.flatMap((word) =>
      this.#widthOf(word, style) > width ? (word.match(/.\p{M}*/gsu) ?? []) : word,
    );
    const lines = [""];
    let used = 0;
    for (const piece of pieces) {
      if (used > 0 && used + this.#widthOf(piece.trimEnd(), style) > width) {
        lines.push("");
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += this.#widthOf(piece, style);
    }
    return lines.map((line) => line.trimEnd());
  }

  #widthOf(text: string, style: Style): number {
    const pieces = this.#split(text, style.weight);
    return pieces.reduce((sum, piece) => sum + this.#select(piece.font, style).widthOfString(piece.text), 0);
  }

  /** PDF/A forbids a font's own mark for a missing character. */
  #split(text: string, weight: Weight): Pick<Run, "text" | "font">[] {
    const pieces: { text: string; font: Font }[] = [];
    for (const written of text) {
      const character = this.fonts.fontFor(written, weight) ? written : "\ufffd";
      const font = this.fonts.fontFor(character, weight) as Font;
      const last = pieces.at(-1);
      if (last?.font === font) last.text += character;
      else pieces.push({ text: character, font });
    }
    return pieces;
  }

  /** pdfkit takes an open font, though its types do not say so. */
  #select(font: Font, { size }: Style): PDFKit.PDFDocument {
    return this.pdf.font(font as unknown as Buffer, size);
  }
}

/** Users' text keeps its line breaks, and loses what is invisible or would change its direction. */
function printable(text: string): string {
  return text
    .normalize("NFC")
    .replace(/\r\n?|[\p{Zl}\p{Zp}]/gu, "\n")
    .replace(/[^\P{Cc}\n]/gu, " ")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "");
}
