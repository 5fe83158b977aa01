import type { JSX } from "preact";
import type { Invoice } from "../api/answers.js";
import { request } from "../api/request.js";
import { counted, money } from "../format/numbers.js";
import { linkTo } from "../route.js";
import { Task } from "../ui/task.js";
import type { TaskInput } from "../ui/task-field.js";
import { useClaim } from "./use-claim.js";

interface InvoiceProps {
  readonly invoice: Invoice;
}

const STILL_DRAFT = "It becomes final as soon as the usage that was sent before is rated.";

export function Finalize({ invoice }: InvoiceProps): JSX.Element {
  const { id, totalWithTax, currency, held, unratedEvents } = invoice;
  return (
    <Task
      primary
      name="finalize"
      label="Finalize"
      title="Finalize this invoice?"
      confirm="Finalize"
      act={async () => {
        const made = await request((client) => client.post("/invoices/{id}/finalize", { params: { path: { id } } }));
        return {
          said:
            made.status === "final"
              ? `Invoice ${made.number} is final, at ${money(made.totalWithTax, currency)}.`
              : STILL_DRAFT,
        };
      }}
    >
      <p>
        It stands at <strong>{money(totalWithTax, currency)}</strong>. It gets the next number, and never changes again.
        Later corrections go on a later invoice.
      </p>
      {held && <p class="notice warn">{held}</p>}
      {unratedEvents > 0 && (
        <p class="notice warn">It leaves out {counted(unratedEvents, "event")} that no charge priced.</p>
      )}
    </Task>
  );
}

export function IssueCreditNote({ invoice: { id: invoiceId, number, currency } }: InvoiceProps): JSX.Element {
  const reason: TaskInput = {
    name: "reason",
    label: "Reason",
    required: true,
    wide: true,
    help: "As the credit note shows it.",
  };
  const extent: TaskInput = {
    name: "extent",
    label: "Give back",
    choices: [
      ["part", "A part"],
      ["all", "All that is left"],
    ],
  };
  const part: TaskInput = {
    name: "amount",
    label: `Amount, ${currency}`,
    type: "decimal",
    required: true,
    help: "Before tax.",
  };
  return (
    <Task
      name="credit"
      label="Issue a credit note"
      title={`Credit invoice ${number}`}
      inputs={(values) => (values.extent === "all" ? [reason, extent] : [reason, extent, part])}
      confirm="Issue"
      act={async (values, id) => {
        // No amount means all of it, which a blank must not.
        const body = {
          id,
          reason: values.reason ?? "",
          amount: values.extent === "all" ? null : (values.amount ?? ""),
        };
        const note = await request((client) =>
          client.post("/invoices/{id}/credit-notes", { params: { path: { id: invoiceId } }, body }),
        );
        return {
          said: note.status === "final" ? `Credit note ${note.number} is issued.` : STILL_DRAFT,
          goTo: linkTo(["invoices", note.id]),
        };
      }}
    >
      <p>A credit note is final at once, and cannot be undone.</p>
    </Task>
  );
}

interface PaymentProps extends InvoiceProps {
  readonly due: string;
  /** The references of its payments. */
  readonly taken: readonly string[];
}

export function RecordPayment({ invoice: { id: invoiceId, currency }, due, taken }: PaymentProps): JSX.Element {
  const claim = useClaim(taken);
  return (
    <Task
      name="pay"
      label="Record a payment"
      inputs={[
        { name: "amount", label: `Amount, ${currency}`, required: true, help: "With tax. Negative for a refund." },
        { name: "time", label: "Paid on", type: "date", help: "Now if left empty." },
        {
          name: "reference",
          field: "id",
          label: "Reference",
          wide: true,
          help: "Such as the bank's. One reference is recorded only once.",
        },
      ]}
      initial={{ amount: Number(due) === 0 ? "" : due }}
      confirm="Record"
      act={async ({ amount = "", time, reference }, id) => {
        if (reference !== undefined && !claim(reference, id))
          throw new Error(`The invoice already has a payment ${reference}. A further one needs another Reference.`);
        const body = { id: reference ?? `payment-${id.slice(0, 8)}`, amount, time };
        const payment = await request((client) =>
          client.post("/invoices/{id}/payments", { params: { path: { id: invoiceId } }, body }),
        );
        return {
          said: `${money(payment.amount, currency)} is recorded. ${money(payment.amountDue, currency)} is due.`,
        };
      }}
    >
      <p>For money that did not go through Stripe.</p>
    </Task>
  );
}
