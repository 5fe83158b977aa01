import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../../sdk/client/index.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import { figure } from "../format/numbers.js";
import { Refusal } from "./refusal.js";

interface DownloadButtonProps {
  readonly label: string;
  readonly fileName: string;
  /** A call with `parseAs: "stream"`. A link cannot do it, since it would carry no key. */
  readonly ask: (client: Client) => Promise<unknown>;
}

export function DownloadButton({ label, fileName, ask }: DownloadButtonProps): JSX.Element {
  const action = useAction();
  const [kilobytes, setKilobytes] = useState(0);
  async function save(client: Client): Promise<void> {
    let bytes = 0;
    setKilobytes(0);
    const counting = new TransformStream<Uint8Array, Uint8Array>({
      transform(piece, next): void {
        bytes += piece.length;
        setKilobytes(Math.round(bytes / 1000));
        next.enqueue(piece);
      },
    });
    const stream = (await ask(client)) as ReadableStream<Uint8Array>;
    const file = await new Response(stream.pipeThrough(counting)).blob().catch((cause: unknown) => {
      throw new Error("The download was cut short, so nothing was saved. Try again.", { cause });
    });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <>
      <button type="button" aria-disabled={action.busy} onClick={() => action.run(() => request(save))}>
        {action.busy ? `Downloading… ${kilobytes > 0 ? `${figure(kilobytes)} kB` : ""}` : label}
      </button>
      <Refusal of={action} />
    </>
  );
}
