import fc from "fast-check";
import type { OpenBooks } from "./books.js";
import { reduce } from "./reduce.js";

/** A statement about every case that `cases` can draw. `check` fails an expectation where it is false. */
export interface Law<Case = never> {
  readonly name: string;
  readonly cases: fc.Arbitrary<Case>;
  /** `reference` opens the books that the others are held to, where that is not the domain alone. */
  check(open: OpenBooks, drawn: Case, reference?: OpenBooks): Promise<void>;
}

export const law = <Case>(name: string, cases: fc.Arbitrary<Case>, check: Law<Case>["check"]) =>
  ({ name, cases, check }) as Law;

export interface Breach {
  readonly seed: number;
  readonly drawn: never;
  readonly error: Error;
}

/** `npm run laws` is the long search. PROPERTY_SEED and PROPERTY_SCALE choose another. */
export const SCALE = Number(process.env.PROPERTY_SCALE ?? (process.env.MODE === "long" ? 40 : 1));
export const TIMEOUT_MS = 120_000 * Math.max(SCALE, 1);
const FIRST_SEED = Number(process.env.PROPERTY_SEED ?? 1);

const errorOf = ({ check }: Law, open: OpenBooks, drawn: never): Promise<Error | undefined> =>
  check(open, drawn).then(
    () => undefined,
    (error) => error,
  );

/** Each case has a seed of its own, so that one can be run again alone. */
export async function findBreach(law: Law, open: OpenBooks, seeds: number, from = 1): Promise<Breach | undefined> {
  for (let seed = from; seed < from + seeds; seed++) {
    const [drawn] = fc.sample(law.cases, { seed, numRuns: 1, unbiased: true });
    const error = await errorOf(law, open, drawn);
    if (error) return { seed, drawn, error };
  }
  return undefined;
}

/** Throws the first breach, with the least case that shows it. */
export async function uphold(law: Law, open: OpenBooks, seeds: number): Promise<void> {
  const breach = await findBreach(law, open, Math.ceil(seeds * SCALE), FIRST_SEED);
  if (breach === undefined) return;
  let { error } = breach;
  const least = await reduce(breach.drawn, async (smaller) => {
    const found = await errorOf(law, open, smaller);
    const isAlike = found?.name === error.name && found.message.slice(0, 12) === error.message.slice(0, 12);
    if (isAlike) error = found;
    return isAlike;
  });
  error.message = `PROPERTY_SEED=${breach.seed} breaks it. The least case is ${JSON.stringify(least)}\n${error.message}`;
  throw error;
}
