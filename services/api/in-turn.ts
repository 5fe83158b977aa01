export type InTurn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Runs pieces of work in the order given, and only so many at once. */
export function takingTurns(atOnce = 1): InTurn {
  const waiting: (() => void)[] = [];
  let free = atOnce;
  return async (work) => {
    if (free > 0) free -= 1;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      return await work();
    } finally {
      const start = waiting.shift();
      if (start) start();
      else free += 1;
    }
  };
}
