import { destination, type Logger, pino } from "pino";

/** JSON lines on standard error, which leaves standard output to results. Each line is one write, from any thread. */
export function createLogger(level: string): Logger {
  return pino({ level }, destination({ dest: 2, sync: true }));
}
