import type { JSX } from "preact";
import type { ExplainedFact, StoredEvent } from "../api/answers.js";
import { figure } from "../format/numbers.js";
import { payloadText } from "../format/words.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/fields.js";

type Shown = NonNullable<ExplainedFact["rawEvent"]> & Partial<Pick<StoredEvent, "message" | "payloadBase64">>;

export function RawEvent({ event }: { readonly event: Shown }): JSX.Element {
  const { properties, payloadBase64 } = event;
  return (
    <>
      {event.message && <p>{event.message}</p>}
      <Fields
        of={{
          Id: event.id,
          Type: event.type,
          Source: event.source,
          Verdict: <Badge status={event.status} />,
          Time: event.time,
          Arrived: event.arrivedAt,
          Quantity: event.quantity && figure(event.quantity),
          "Partition and offset": `${event.partition}, ${event.offset}`,
        }}
      />
      {properties && Object.keys(properties).length > 0 && <pre>{JSON.stringify(properties, null, 2)}</pre>}
      {payloadBase64 && <pre>{payloadText(payloadBase64)}</pre>}
    </>
  );
}
