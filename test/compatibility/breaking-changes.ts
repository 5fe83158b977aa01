/**
 * A surface is a list of lines. `SUBJECT` and `SUBJECT: DETAIL` are what users may rely on, so none may go.
 * `SUBJECT ! DETAIL` is what users must supply or cope with, so none may be added to a subject that already exists.
 */
export function breakingChanges(before: readonly string[], after: readonly string[]): string[] {
  const [had, has] = [new Set(before), new Set(after)];
  return [
    ...before.filter((line) => !line.includes(" ! ") && !has.has(line)).map((line) => `gone: ${line}`),
    ...after.filter((line) => !had.has(line) && had.has(line.split(" ! ")[0])).map((line) => `new: ${line}`),
  ];
}
