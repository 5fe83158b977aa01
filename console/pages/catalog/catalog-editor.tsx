import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ApiError } from "../../../sdk/client/index.js";
import { useCanWrite } from "../../api/access.js";
import { request } from "../../api/request.js";
import { useAction } from "../../api/use-action.js";
import { useQuery } from "../../api/use-query.js";
import { counted } from "../../format/numbers.js";
import { moment } from "../../format/times.js";
import { linkTo, useRoute } from "../../route.js";
import { ConfirmButton } from "../../ui/confirm-button.js";
import { Loaded } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { Panel } from "../../ui/panel.js";
import { Refusal } from "../../ui/refusal.js";
import { rawBody } from "../raw-body.js";
import { keep, recall } from "../tab-store.js";
import { ChangeList } from "./change-list.js";
import { CodeEditor, type Fault, goToLine } from "./code-editor.js";
import { EditConflict } from "./edit-conflict.js";
import { checkUndoesNone, lackedBy, type Scheduled, ScheduledNotice } from "./scheduled-versions.js";
import { TrialResult } from "./trial-result.js";
import { useCheck } from "./use-check.js";

interface Draft {
  readonly text: string;
  /** The last version that was applied when the edit began. */
  readonly base: number;
  /** What was scheduled then, and is not in the text. */
  readonly lacks: readonly Scheduled[];
  readonly trial?: { readonly id: string; readonly isCurrent: boolean };
}

const EFFECTIVE = { name: "effective", label: "Takes effect on" };

export function CatalogEditor({ id }: { readonly id: string }): JSX.Element {
  const { version } = useRoute().filters;
  const canWrite = useCanWrite();
  const [round, setRound] = useState(0);
  const refusal = id !== "edit" ? "There is no such page." : !canWrite && "Editing the catalog needs an admin key.";
  return (
    <Page
      title="Edit the catalog"
      parent={["Catalog", linkTo(["catalog"])]}
      subtitle="Nothing changes until you apply it."
    >
      {refusal ? (
        <Panel>
          <p class="placeholder">{refusal}</p>
        </Panel>
      ) : (
        <Opened key={`${version} ${round}`} version={version} onRestart={() => setRound(round + 1)} />
      )}
    </Page>
  );
}

function Opened({ version, onRestart }: { readonly version?: string; readonly onRestart: () => void }): JSX.Element {
  const query = useQuery("/catalog/text", { query: { version } });
  const name = `edit.${version ?? ""}`;
  return (
    <Loaded query={query}>
      {({ text, base, scheduled }) => (
        <Edit
          name={name}
          start={{ text, base, lacks: lackedBy(version, scheduled) }}
          replaces={scheduled.find((each) => `${each.version}` === version)}
          onRestart={onRestart}
        />
      )}
    </Loaded>
  );
}

interface EditProps {
  /** What the tab keeps it as. */
  readonly name: string;
  readonly start: Draft;
  /** The scheduled version that the edit began from. It takes that one's place and date. */
  readonly replaces: Scheduled | undefined;
  readonly onRestart: () => void;
}

function Edit({ name, start, replaces, onRestart }: EditProps): JSX.Element {
  const [draft, setDraft] = useState<Draft>(() => recall<Draft>(name) ?? start);
  const [isKept, setKept] = useState(true);
  const [refused, setRefused] = useState<{ text: string; faults: readonly Fault[] }>();
  const [area, day] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const [trying, applying] = [useAction(), useAction([EFFECTIVE])];
  const { text, base, lacks, trial } = draft;
  const check = useCheck(text);
  const faults = refused?.text === text ? refused.faults : (check.data?.problems ?? []);
  const latest = check.data?.base ?? base;
  const isTouched = text !== start.text || trial !== undefined;
  const isSound = check.isCurrent && faults.length === 0;
  const { difference, subscriptions = 0 } = check.data ?? {};
  // To withdraw a scheduled version is to make it the same as the one in effect.
  const differs = replaces ? text !== start.text : (difference?.count ?? 0) + subscriptions > 0;
  const canApply = isSound && latest === base && differs;

  useEffect(() => setKept(keep(name, isTouched ? draft : undefined)), [draft]);

  function restart(): void {
    keep(name, undefined);
    if (name === "edit.") onRestart();
    else location.assign(linkTo(["catalog", "edit"]));
  }
  /** The stored subscriptions can refuse a catalog that is sound by itself. */
  function shown(error: ApiError): never {
    const { code, problems } = error.problem ?? {};
    if (code === "catalogConflict") {
      check.reload();
      scrollTo(0, 0);
    }
    if (code !== "invalidCatalog" || !problems) throw error;
    setRefused({ text, faults: problems });
    if (area.current) goToLine(area.current, problems[0]?.line ?? 1);
    throw new Error("The catalog does not fit the present subscriptions. Its problems are shown at their lines.");
  }
  async function tryIt(): Promise<void> {
    // Jobs run one at a time, so an outdated trial would hold this one up.
    const path = trial && { jobId: trial.id };
    if (path)
      await request((client) => client.post("/replay/{jobId}/cancel", { params: { path } })).catch(() => undefined);
    const { jobId } = await request((client) => client.post("/catalog/trials", rawBody(text))).catch(shown);
    setDraft((last) => ({ ...last, trial: { id: jobId, isCurrent: last.text === text } }));
  }
  async function apply(): Promise<void> {
    const effective = replaces?.effectiveAt ?? (day.current?.value || undefined);
    checkUndoesNone(lacks, effective);
    const params = { query: { base, effective } };
    const { version } = await request((client) => client.put("/catalog", { ...rawBody(text), params })).catch(shown);
    keep(name, undefined);
    location.assign(linkTo(["catalog"], { version: `${version}`, applied: "yes" }));
  }

  const discard = isTouched && (
    <ConfirmButton label="Discard the edit" question="Discard your edit?" onConfirm={restart}>
      <p>The editor goes back to the catalog in effect.</p>
    </ConfirmButton>
  );
  return (
    <>
      {replaces && (
        <p class="notice info">
          This is version {replaces.version}, which is scheduled for {moment(replaces.effectiveAt)}. Your edit takes its
          place.
        </p>
      )}
      {lacks.map((scheduled) => (
        <ScheduledNotice key={scheduled.version} of={scheduled} />
      ))}
      {!isKept && <p class="notice warn">This text is too large for the browser to keep. A reload loses it.</p>}
      {latest !== base && (
        <EditConflict
          base={base}
          latest={latest}
          onRestart={restart}
          onKeep={() => {
            applying.clear();
            setDraft({ ...draft, base: latest });
          }}
        />
      )}
      <Panel title="1. Edit" note="YAML or JSON. This tab keeps your text." actions={discard}>
        <CodeEditor
          label="Catalog"
          text={text}
          faults={faults}
          area={area}
          onChange={(next) => setDraft({ ...draft, text: next, trial: trial && { ...trial, isCurrent: false } })}
        />
        <p class="muted" role="status">
          {check.error
            ? "Not checked."
            : !check.isCurrent
              ? "Checking…"
              : isSound
                ? "No problems."
                : `${counted(faults.length, "problem")}:`}
        </p>
        {faults.length > 0 && (
          <ul class="faults" aria-label="Problems">
            {faults.map(({ line, path, message }) => (
              <li key={`${line} ${path} ${message}`}>
                {line && (
                  <button type="button" onClick={() => area.current && goToLine(area.current, line)}>
                    Line {line}
                  </button>
                )}
                <span>
                  {path && <code>{path}</code>} {message}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Panel>
      <Panel
        title="2. Read the difference"
        note={difference?.from && `From version ${difference.from}, which is in effect`}
      >
        <Loaded query={check} waiting="Checking…">
          {() =>
            difference ? (
              <ChangeList of={difference} empty="It means the same as the catalog in effect." />
            ) : (
              <p class="placeholder">Mend the problems to see the difference.</p>
            )
          }
        </Loaded>
        {subscriptions > 0 && (
          <p class="notice warn">Applying it also imports {counted(subscriptions, "subscription")}.</p>
        )}
      </Panel>
      <Panel
        title="3. See what it would have billed"
        note="Each customer's last whole cycle, against what was billed for it. No bill changes."
        actions={
          <button type="button" aria-disabled={!isSound || trying.busy} onClick={() => isSound && trying.run(tryIt)}>
            Try it on the last cycle
          </button>
        }
      >
        <Refusal of={trying} />
        {trial && !trial.isCurrent && <p class="notice warn">The text has changed since this trial. Try it again.</p>}
        {trial && <TrialResult key={trial.id} id={trial.id} />}
      </Panel>
      <Panel
        title="4. Apply"
        note="New prices hold for the cycles that start afterwards. Running cycles keep theirs, and gain what is added."
        actions={
          canApply ? (
            <ConfirmButton
              primary
              label="Apply"
              question={
                replaces
                  ? `Replace version ${replaces.version}?`
                  : `Apply ${counted(difference?.count ?? 0, "change")}?`
              }
              onConfirm={() => applying.run(apply)}
            >
              <p>It becomes a new version of the catalog, for every customer.</p>
              {replaces ? (
                <p>It takes effect on {moment(replaces.effectiveAt)}.</p>
              ) : (
                <label class="field">
                  {EFFECTIVE.label} <span class="muted">(UTC; empty is now)</span>
                  <input ref={day} type="date" />
                </label>
              )}
            </ConfirmButton>
          ) : (
            <button type="button" class="primary" aria-disabled="true">
              Apply
            </button>
          )
        }
      >
        <Refusal of={applying} />
      </Panel>
    </>
  );
}
