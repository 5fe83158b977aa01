import type { ConsumeOptions } from "../../infra/log/log.js";
import type { Inbox } from "../handover/index.js";

/** Stores what the inbox has of a partition, in place of the same records from the topic. */
export function shortcutFrom<Content>(
  inbox: Inbox<Content> | undefined,
  store: (partition: number, contents: Content[], fromOffset: number, nextOffset: number) => Promise<void>,
): ConsumeOptions["shortcut"] {
  return async (partition, offset, signal) => {
    const parcels = (await inbox?.take(partition, offset, signal)) ?? [];
    const nextOffset = parcels.at(-1)?.nextOffset;
    const contents = parcels.map(({ content }) => content);
    if (nextOffset === undefined) return undefined;
    return { nextOffset, handle: () => store(partition, contents, offset, nextOffset) };
  };
}
