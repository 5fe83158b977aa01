import type { MessagePort } from "node:worker_threads";
import type { Clock } from "../../infra/clock.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import type { Mark } from "../../infra/log/log.js";
import type { EventColumns } from "../../store/history/index.js";
import type { BatchOrigin } from "../../store/recovery/index.js";
import { Inbox, type Notice } from "./inbox.js";

export interface HandedEvents {
  readonly events: EventColumns;
  readonly origin: BatchOrigin;
  readonly mark: Mark | undefined;
}

/** Each is about a partition of the usage topic, or of the facts topic. */
export type Handed = { readonly usage: Notice<HandedEvents> } | { readonly facts: Notice<PackedFacts> };

/**
 * Where the rater and the sinks share a process, the rater hands over what it has committed and published, and the
 * sinks need not decode the topics. Whatever is lost on the way, they read from there.
 */
export type HandOver = (handed: Handed) => void;

export interface Inboxes {
  readonly usage: Inbox<HandedEvents>;
  readonly facts: Inbox<PackedFacts>;
}

/** The ends that one thread has. */
export interface Handover {
  readonly handOver?: HandOver;
  readonly inboxes?: Inboxes;
}

/** For a rater and sinks in one thread. */
export function localHandover(clock: Clock): Required<Handover> {
  const inboxes: Inboxes = { usage: new Inbox(clock), facts: new Inbox(clock) };
  const handOver: HandOver = (handed) =>
    "usage" in handed ? inboxes.usage.receive(handed.usage) : inboxes.facts.receive(handed.facts);
  return { handOver, inboxes };
}

/** For a thread that has the rater or the sinks, with the others at the port's far end. */
export function handoverThrough(port: MessagePort, clock: Clock): Handover {
  const { handOver, inboxes } = localHandover(clock);
  port.on("message", handOver);
  return { handOver: (handed) => port.postMessage(handed), inboxes };
}
