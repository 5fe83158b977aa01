import type { JSX } from "preact";
import { useCanWrite } from "../api/access.js";
import type { Discrepancy } from "../api/answers.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import { linkTo } from "../route.js";
import { Refusal } from "../ui/refusal.js";
import { Working } from "./working.js";

const MENDED_BY_ADDING: readonly Discrepancy["code"][] = [
  "sumsMismatch",
  "dailyTotalMismatch",
  "drawsMismatch",
  "grantMismatch",
];

interface RemedyProps {
  readonly of: Discrepancy;
  /** Adds up again every sum in the report's scope. */
  readonly onMend: () => Promise<void>;
}

export function Remedy({ of: { code, remedy, replay, customer }, onMend }: RemedyProps): JSX.Element {
  const canWrite = useCanWrite();
  const action = useAction();
  const isSum = MENDED_BY_ADDING.includes(code);
  async function start(): Promise<void> {
    const { jobId } = await request((client) => client.post("/replay", { body: { ...replay, dryRun: true } }));
    location.assign(linkTo(["replays", jobId]));
  }
  const text = isSum ? "Adding it up again from its rows mends it, and moves no money" : remedy;
  return (
    <>
      <p>
        {text.split("`").map((piece, index) => (index % 2 === 1 ? <code key={piece}>{piece}</code> : piece))}.
        {replay && " No bill changes until you have read its difference and promote it."}
        {(replay || isSum) && !canWrite && " That needs an admin key."}
      </p>
      <Refusal of={action} />
      {(replay || isSum) && canWrite && (
        <div class="actions">
          <button
            type="button"
            class="primary"
            aria-disabled={action.busy}
            onClick={() => action.run(replay ? start : onMend)}
          >
            {replay ? "Start the replay" : "Add up again"}
          </button>
        </div>
      )}
      {isSum && action.busy && <Working>Adding up, and reconciling again…</Working>}
      {code === "billedTwice" && customer && <a href={linkTo(["events"], { customer })}>Find the event</a>}
    </>
  );
}
