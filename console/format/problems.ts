import type { ApiError } from "../../sdk/client/index.js";

export interface Labelled {
  readonly name: string;
  readonly label: string;
  /** The path of the API's field, where that is not `name`. */
  readonly field?: string;
}

/** A refusal, with the form's labels in place of the API's field names. */
export function inWords(error: Error, inputs: readonly Labelled[]): string {
  const labelOf = (path: string): string | undefined =>
    inputs.find(({ name, field = name }) => path === field || path.replace(/[.[].*/, "") === field)?.label;
  // A plain word is taken for a field only where a rule compares two, as in "from must be before to".
  const relabelled = (message: string): string =>
    message.replace(
      /^\w+(?= (?:must|is required|cannot|needs))|(?<=(?:before|after) )\w+$|(?<![\w"'])[a-z]+[A-Z]\w*(?![\w"'])/g,
      (word) => labelOf(word) ?? word,
    );
  const problems = (error as Partial<ApiError>).problem?.problems;
  if (!problems?.some(({ path }) => labelOf(path))) return relabelled(error.message);
  return problems
    .map(({ path, message }) => {
      const joint = /^(must|is|cannot|needs|has) /.test(message) ? " " : ": ";
      return (labelOf(path) ?? path) + joint + relabelled(message);
    })
    .join("\n");
}
