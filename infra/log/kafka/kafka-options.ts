import type { ConnectionOptions } from "node:tls";

export interface KafkaOptions {
  /** `host:port` of one or more brokers, Kafka 3.1 or later. */
  readonly brokers: readonly string[];
  readonly clientId?: string;
  readonly ssl?: boolean | ConnectionOptions;
  readonly sasl?: {
    readonly mechanism: "plain" | "scram-sha-256" | "scram-sha-512";
    readonly username: string;
    readonly password: string;
  };
  /** Of the topics that this log creates. Three by default, or as many as there are brokers. */
  readonly replicationFactor?: number;
  /** How long a silent member keeps its partitions. Ten seconds by default. */
  readonly sessionTimeoutMs?: number;
}
