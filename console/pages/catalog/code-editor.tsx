import type { JSX, RefObject } from "preact";
import { useMemo } from "preact/hooks";

export interface Fault {
  readonly line?: number | null;
  readonly path: string | null;
  readonly message: string;
}

interface CodeEditorProps {
  readonly label: string;
  readonly text: string;
  readonly faults: readonly Fault[];
  readonly area: RefObject<HTMLTextAreaElement | null>;
  readonly onChange: (text: string) => void;
}

const LEAST_LINES = 16;

/** The text area is as large as its text, so the numbers and marks scroll with it. Tab leaves it, as any field. */
export function CodeEditor({ label, text, faults, area, onChange }: CodeEditorProps): JSX.Element {
  const lines = text.split("\n");
  const numbers = useMemo(() => lines.map((_, index) => index + 1).join("\n"), [lines.length]);
  const marked = [...new Set(faults.flatMap(({ line }) => line ?? []))].map((line) => ({
    line,
    column: (lines[line - 1]?.length ?? 0) + 3,
    message: faults.flatMap((fault) => (fault.line === line ? shortly(fault) : [])).join("; "),
  }));
  const width = Math.max(
    lines.reduce((most, line) => Math.max(most, line.length), 0),
    ...marked.map(({ column, message }) => column + message.length),
  );
  return (
    <div class="editor" tabIndex={-1}>
      <div class="numbers" aria-hidden="true">
        {numbers}
      </div>
      <div class="leaf" style={{ minWidth: `${width + 4}ch` }}>
        {marked.map(({ line, column, message }) => (
          <div key={line} class="mark" aria-hidden="true" style={{ "--line": line - 1, "--column": column }}>
            {message}
          </div>
        ))}
        <textarea
          ref={area}
          aria-label={label}
          aria-invalid={faults.length > 0}
          rows={Math.max(lines.length + 1, LEAST_LINES)}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          autocomplete="off"
          value={text}
          onInput={(event) => onChange(event.currentTarget.value)}
          onKeyDown={keepIndent}
        />
      </div>
    </div>
  );
}

function shortly({ path, message }: Fault): string {
  return path ? `${path.split(".").at(-1)}: ${message}` : message;
}

/** `execCommand` is the only way to insert text that Undo knows of. */
function keepIndent(event: KeyboardEvent): void {
  const { value, selectionStart } = event.currentTarget as HTMLTextAreaElement;
  if (event.key !== "Enter" || event.isComposing) return;
  const before = value.slice(0, selectionStart);
  const [indent] = /^ */.exec(before.slice(before.lastIndexOf("\n") + 1)) as RegExpExecArray;
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
}

/** Puts the caret at the end of a line, and that line in sight. */
export function goToLine(area: HTMLTextAreaElement, line: number): void {
  const end = area.value.split("\n").slice(0, line).join("\n").length;
  area.focus({ preventScroll: true });
  area.setSelectionRange(end, end);
  const editor = area.closest(".editor") as HTMLElement;
  editor.scrollTop = line * Number.parseFloat(getComputedStyle(area).lineHeight) - editor.clientHeight / 2;
  editor.scrollIntoView({ block: "nearest" });
}
