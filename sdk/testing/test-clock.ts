export interface TestClock {
  nowUs(): number;
  advance(ms: number): void;
}

/** A clock that stands still until it is advanced. */
export function createTestClock(start: Date | string = new Date()): TestClock {
  let nowUs = new Date(start).getTime() * 1000;
  if (Number.isNaN(nowUs)) throw new RangeError(`${start} is not a time`);
  return {
    nowUs: () => nowUs,
    advance(ms: number): void {
      nowUs += Math.round(ms * 1000);
    },
  };
}
