import kafkajs from "kafkajs";
import { shareOf } from "../reading/share-of.js";

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

/**
 * Subscriptions and assignments are in the standard consumer format, which lag tools read. A subscription also carries
 * the number of partitions that its member sees: a changed subscription makes the coordinator start a rebalance.
 */
export function subscription(topic: string, partitions: number): { name: string; metadata: Buffer } {
  const userData = Buffer.alloc(4);
  userData.writeInt32BE(partitions);
  return { name: "meterline-round-robin", metadata: MemberMetadata.encode({ version: 0, topics: [topic], userData }) };
}

/** Deals each topic's partitions out among the members that read it. */
export function assignPartitions(
  members: readonly { memberId: string; memberMetadata: Buffer }[],
): { memberId: string; memberAssignment: Buffer }[] {
  const subscribers = members
    .map(({ memberId, memberMetadata }) => {
      const decoded = MemberMetadata.decode(memberMetadata);
      return { memberId, topic: decoded?.topics[0] ?? "", partitions: decoded?.userData.readInt32BE() ?? 0 };
    })
    .sort((a, b) => (a.memberId < b.memberId ? -1 : 1));
  return subscribers.map((member) => {
    const peers = subscribers.filter(({ topic }) => topic === member.topic);
    const share = shareOf(peers.indexOf(member), peers.length, Math.max(...peers.map((peer) => peer.partitions)));
    const assignment = { version: 0, assignment: { [member.topic]: share }, userData: Buffer.alloc(0) };
    return { memberId: member.memberId, memberAssignment: MemberAssignment.encode(assignment) };
  });
}

export function assignedPartitions(memberAssignment: Buffer, topic: string): number[] {
  return MemberAssignment.decode(memberAssignment)?.assignment[topic] ?? [];
}
