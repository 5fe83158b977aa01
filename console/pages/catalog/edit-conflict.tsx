import type { JSX } from "preact";
import { useQuery } from "../../api/use-query.js";
import { ConfirmButton } from "../../ui/confirm-button.js";
import { Loaded } from "../../ui/loaded.js";
import { Panel } from "../../ui/panel.js";
import { ChangeList } from "./change-list.js";

interface EditConflictProps {
  readonly base: number;
  readonly latest: number;
  readonly onRestart: () => void;
  readonly onKeep: () => void;
}

export function EditConflict({ base, latest, onRestart, onKeep }: EditConflictProps): JSX.Element {
  const theirs = useQuery("/catalog/changes", { query: { from: base || undefined, to: latest } });
  return (
    <Panel title="Somebody else has changed the catalog">
      <p class="notice warn" role="alert">
        Version {latest} was applied while you were editing, so your edit cannot be applied as it is. These are their
        changes.
      </p>
      <Loaded query={theirs}>
        {(difference) => (
          <ChangeList label="Their changes" of={difference} empty="They changed only how it is written." />
        )}
      </Loaded>
      <div class="actions">
        <ConfirmButton
          primary
          label={`Start again from version ${latest}`}
          question="Drop your edit?"
          onConfirm={onRestart}
        >
          <p>The editor gets their catalog, and your text is lost. Copy what you need first.</p>
        </ConfirmButton>
        <ConfirmButton label="Keep my text" question="Go on with your text?" onConfirm={onKeep}>
          <p>Applying it undoes each of their changes that you have not made in it too. The difference lists those.</p>
        </ConfirmButton>
      </div>
    </Panel>
  );
}
