// A version is a whole catalog. So one that takes effect with or after a scheduled one undoes the changes that it lacks.
import type { JSX } from "preact";
import type { Answer } from "../../../sdk/client/index.js";
import { moment } from "../../format/times.js";
import { linkTo } from "../../route.js";

export type Scheduled = Answer<"get", "/catalog/text">["scheduled"][number];

/** Those that come after the version which an edit begins from. Undefined is the one in effect. */
export function lackedBy(version: string | undefined, scheduled: readonly Scheduled[]): Scheduled[] {
  return scheduled.slice(scheduled.findIndex((each) => `${each.version}` === version) + 1);
}

/** With no `effective` day or instant, the edit takes effect now. */
export function checkUndoesNone(lacked: readonly Scheduled[], effective: string | undefined): void {
  const atMs = Math.max(Date.now(), effective ? Date.parse(effective) : 0);
  const undone = lacked.findLast(({ effectiveAt }) => Date.parse(effectiveAt) <= atMs);
  if (!undone) return;
  const { version, effectiveAt } = undone;
  throw new Error(
    `This would undo version ${version}, which holds from ${moment(effectiveAt)}. Make your changes in that version instead.`,
  );
}

export function ScheduledNotice({ of: { version, effectiveAt } }: { readonly of: Scheduled }): JSX.Element {
  return (
    <p class="notice warn">
      <span>
        Version {version} is scheduled. From {moment(effectiveAt)} its meters and prices replace these.
      </span>
      <a href={linkTo(["catalog", "edit"], { version: `${version}` })}>Edit from version {version}</a>
    </p>
  );
}
