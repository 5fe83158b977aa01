type Property = string | number | bigint | boolean | Date | null | undefined | readonly Property[] | Properties;

interface Properties {
  readonly [name: string]: Property;
}

/** A usage event. Give a number that a double cannot hold as a string or a bigint. */
export interface EventInput {
  readonly customer: string;
  readonly type: string;
  /** A random UUID by default. Give your own where your code may send the same usage twice. */
  readonly id?: string;
  /** Now, by default. RFC 3339, or epoch seconds or milliseconds. */
  readonly time?: Date | string | number;
  readonly source?: string;
  readonly quantity?: string | number | bigint;
  readonly properties?: Properties;
  /** For each meter, the lease that admitted this usage. */
  readonly leases?: Readonly<Record<string, string>>;
}
