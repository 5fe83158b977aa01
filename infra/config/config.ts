import { z } from "zod";
import { parseWith } from "../../domain/documents/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import type { ClickHouseSettings } from "../clickhouse/clickhouse.js";
import type { KafkaOptions } from "../log/kafka/kafka-options.js";
import { type ArchiveSettings, archiveSettings, archiveVariables } from "./archive-settings.js";
import { environmentNamed } from "./environment.js";
import { kafkaOptions, kafkaVariables } from "./kafka-settings.js";

/** Plain data, so that it can be handed to a worker thread. */
export interface Config {
  readonly environmentKey: string;
  readonly tenantId: string;
  readonly storage:
    | { readonly mode: "deployed"; readonly databaseUrl: string; readonly kafka: KafkaOptions }
    /** With no `dataDir`, everything is in memory. */
    | { readonly mode: "embedded"; readonly dataDir: string | undefined };
  readonly clickhouse?: ClickHouseSettings;
  readonly registryUrl: string | undefined;
  /** Of the topics that Meterline creates. */
  readonly partitions: number;
  readonly dedupWindowDays: number | undefined;
  readonly archive?: ArchiveSettings;
  /** How long after its deadline a silent lease is written off. By default it never is. */
  readonly leaseWriteOffMs?: number;
  readonly idleTransactionMs: number;
  readonly adminKey: string | undefined;
  /** The payload key that names the customer of a Stripe event, by event name. The name "" stands for all others. */
  readonly stripeCustomerKeys?: Readonly<Record<string, string>>;
  /** Undefined where this process has no key for Stripe. */
  readonly stripe?: StripeSettings;
  readonly stripeWebhookSecret?: string;
  readonly allowPrivateWebhooks: boolean;
  /** Where customers reach the API, with no slash at its end. */
  readonly publicUrl?: string;
  readonly logLevel: string | undefined;
}

export interface StripeSettings {
  readonly secretKey: string;
  /** Of a simulator. */
  readonly apiUrl: string | undefined;
}

const count = z.coerce.number().int().positive();

const variablesSchema = z
  .object({
    DATABASE_URL: z.string().regex(/^postgres(ql)?:\/\//, "must start with postgres://"),
    ...kafkaVariables.shape,
    CLICKHOUSE_URL: z
      .string()
      .refine(
        (url) => /^https?:\/\/[^/?#]+\/?$/.test(url) && URL.canParse(url),
        "must be an http or https URL with no path, such as http://user:password@127.0.0.1:8123. Percent-encode any / ? or # in its password. The database is named after METERLINE_ENV",
      )
      .refine((url) => !/%(?![\da-f]{2})/i.test(url), "has a % that must be written as %25"),
    CLICKHOUSE_CLUSTER: z.string().regex(/^[\w-]+$/, "must be the name of a cluster"),
    SCHEMA_REGISTRY_URL: z.string(),
    STRIPE_SECRET_KEY: z.string().trim(),
    STRIPE_WEBHOOK_SECRET: z.string().trim(),
    STRIPE_API_URL: z
      .string()
      .refine(
        (url) => /^https?:\/\/[^/?#@]+(\/v1)?\/?$/.test(url) && URL.canParse(url),
        "must be an http or https URL with no path, such as http://127.0.0.1:8420",
      ),
    METERLINE_ENV: z.string(),
    METERLINE_TENANT: z.string(),
    METERLINE_API_KEY: z.string(),
    METERLINE_STRIPE_CUSTOMER_KEYS: z
      .string()
      .regex(/^([^,=]+=)?[^,=]+(,([^,=]+=)?[^,=]+)*$/, "must be KEY or EVENT_NAME=KEY, or several with commas")
      .transform((text) =>
        text.split(",").map((entry) => ["", ...entry.split("=").map((part) => part.trim())].slice(-2)),
      )
      .transform((entries): Record<string, string> => Object.fromEntries(entries)),
    METERLINE_PARTITIONS: count.max(1024),
    METERLINE_DEDUP_WINDOW_DAYS: count,
    ...archiveVariables.shape,
    METERLINE_LEASE_WRITE_OFF_MS: count,
    METERLINE_IDLE_TRANSACTION_MS: count,
    METERLINE_ALLOW_PRIVATE_WEBHOOKS: z.stringbool(),
    METERLINE_PUBLIC_URL: z
      .string()
      .refine(
        (url) => /^https?:\/\/[^?#@]+$/.test(url) && URL.canParse(url),
        "must be an http or https URL with no query, such as https://billing.example.com",
      ),
    METERLINE_LOG_LEVEL: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["debug", "info", "warn", "error", "silent"])),
  })
  .partial();

/** An empty variable counts as unset. `dataDir` is where the embedded mode keeps its data. */
export function readConfig(env: NodeJS.ProcessEnv, dataDir: string | undefined): Config {
  const variables = parseWith(
    variablesSchema,
    Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
    "invalidConfig",
  );
  const { DATABASE_URL: databaseUrl, KAFKA_BROKERS: brokers, CLICKHOUSE_URL: url } = variables;
  if ((databaseUrl === undefined) !== (brokers === undefined)) {
    const missing = databaseUrl === undefined ? "DATABASE_URL" : "KAFKA_BROKERS";
    const message = `${missing} is not set. Set both DATABASE_URL and KAFKA_BROKERS, or neither to run embedded.`;
    throw new MeterlineError("invalidConfig", message);
  }
  const environmentKey = variables.METERLINE_ENV ?? "live";
  return {
    environmentKey,
    tenantId: variables.METERLINE_TENANT ?? "default",
    storage:
      databaseUrl === undefined || brokers === undefined
        ? { mode: "embedded", dataDir }
        : { mode: "deployed", databaseUrl, kafka: kafkaOptions(brokers, variables, environmentKey) },
    // What is only in memory must leave nothing behind.
    clickhouse:
      url === undefined || (databaseUrl ?? dataDir) === undefined
        ? undefined
        : { url, database: environmentNamed(environmentKey).schema, cluster: variables.CLICKHOUSE_CLUSTER },
    registryUrl: variables.SCHEMA_REGISTRY_URL,
    partitions: variables.METERLINE_PARTITIONS ?? (brokers === undefined ? 1 : 4),
    dedupWindowDays: variables.METERLINE_DEDUP_WINDOW_DAYS,
    archive: archiveSettings(variables),
    leaseWriteOffMs: variables.METERLINE_LEASE_WRITE_OFF_MS,
    idleTransactionMs: variables.METERLINE_IDLE_TRANSACTION_MS ?? 30_000,
    adminKey: variables.METERLINE_API_KEY,
    stripeCustomerKeys: variables.METERLINE_STRIPE_CUSTOMER_KEYS,
    stripe: variables.STRIPE_SECRET_KEY
      ? { secretKey: variables.STRIPE_SECRET_KEY, apiUrl: variables.STRIPE_API_URL }
      : undefined,
    stripeWebhookSecret: variables.STRIPE_WEBHOOK_SECRET || undefined,
    allowPrivateWebhooks: variables.METERLINE_ALLOW_PRIVATE_WEBHOOKS ?? false,
    publicUrl: variables.METERLINE_PUBLIC_URL?.replace(/\/+$/, ""),
    logLevel: variables.METERLINE_LOG_LEVEL,
  };
}
