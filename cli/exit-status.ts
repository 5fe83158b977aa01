export const EXIT = {
  failed: 1,
  usage: 2,
  /** The command did its work and printed its result, and the result needs attention. */
  attention: 3,
} as const;
