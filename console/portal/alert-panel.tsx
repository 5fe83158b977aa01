import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Client } from "../../sdk/client/index.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import type { Query } from "../api/use-query.js";
import { money } from "../format/numbers.js";
import { announce } from "../ui/announcement.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { Refusal } from "../ui/refusal.js";
import { TaskField, type TaskInput } from "../ui/task-field.js";
import type { SummaryProps } from "./summary.js";

const ROUTE = "/customers/{id}/spend-alert";
type Standing = Answer<"get", typeof ROUTE>;

interface AlertProps extends SummaryProps {
  readonly currency: string;
  readonly query: Query<Standing>;
}

export function AlertPanel({ summary: { id, seller, isPayer }, currency, query }: AlertProps): JSX.Element {
  const input: TaskInput = { name: "amount", label: `Amount, ${currency}`, type: "decimal", required: true };
  const action = useAction([input]);
  const [typed, setTyped] = useState<string>();
  const params = { path: { id } };
  function change(call: (client: Client) => Promise<Standing>): void {
    void action.run(async () => {
      const { alert } = await request(call);
      announce(alert ? `The alert is set at ${money(alert.amount, alert.currency)}.` : "The alert is removed.");
      setTyped(alert?.amount ?? "");
      query.reload();
    });
  }
  const note = `When a cycle's usage${isPayer ? " in all accounts" : ""} costs this much, this page warns you and ${seller ?? "your provider"} is notified. It stops nothing.`;
  return (
    <Panel title="Spend alert" note={note}>
      <Loaded query={query}>
        {({ alert }) => {
          // An alert in an earlier plan's currency watches nothing.
          const value = typed ?? (alert?.currency === currency ? alert.amount : "");
          return (
            <form
              class="form"
              onSubmit={(event) => {
                event.preventDefault();
                change((client) => client.put(ROUTE, { params, body: { amount: value.trim() } }));
              }}
            >
              <TaskField input={input} value={value} onChange={setTyped} />
              <div class="actions">
                <button type="submit" class="primary" aria-disabled={action.busy}>
                  {alert ? "Change alert" : "Set alert"}
                </button>
                {alert && (
                  <button
                    type="button"
                    aria-disabled={action.busy}
                    onClick={({ currentTarget }) => {
                      // The button goes, and would take the focus with it.
                      currentTarget.form?.querySelector("button")?.focus();
                      change((client) => client.delete(ROUTE, { params }));
                    }}
                  >
                    Remove
                  </button>
                )}
              </div>
            </form>
          );
        }}
      </Loaded>
      <Refusal of={action} />
    </Panel>
  );
}
