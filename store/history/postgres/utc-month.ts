/** The start of the UTC month that holds a time, or of one so many months later. */
export function monthStartUs(us: number, later = 0): number {
  const date = new Date(us / 1000);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later) * 1000;
}

/** A month that seldom changes, so that it is seldom worked out. */
export class UtcMonth {
  #fromUs = 0;
  #toUs = 0;

  has(us: number): boolean {
    return us >= this.#fromUs && us < this.#toUs;
  }

  moveTo(us: number): void {
    if (!this.has(us)) [this.#fromUs, this.#toUs] = [monthStartUs(us), monthStartUs(us, 1)];
  }
}
