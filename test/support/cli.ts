import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inject } from "vitest";

export interface ProcessOptions {
  /** Added to this process's environment, from which Meterline's own settings are removed first. */
  readonly env?: Record<string, string | undefined>;
  readonly cwd?: string;
  /** The whole of standard input. */
  readonly input?: string | Buffer;
}

export interface ProcessResult {
  /** Null when a signal ended the process. */
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunningProcess {
  readonly child: ChildProcess;
  /** The output so far. */
  readonly stdout: string;
  readonly stderr: string;
  readonly exited: Promise<ProcessResult>;
  /** Waits for either stream to match. Fails, quoting the output, if the process ends first. */
  waitForOutput(pattern: RegExp, timeoutMs?: number): Promise<RegExpMatchArray>;
  /** Sends a signal, SIGTERM by default, and waits for the end. */
  stop(signal?: NodeJS.Signals): Promise<ProcessResult>;
}

/** A developer's shell may point these at real data. */
const METERLINE_SETTING = /^(METERLINE_|KAFKA_|CLICKHOUSE_|STRIPE_|SCHEMA_REGISTRY_|DATABASE_URL$)/;

const running = new Set<RunningProcess>();

export function killLeftOvers(): Promise<unknown> {
  return Promise.all([...running].map((leftOver) => leftOver.stop("SIGKILL")));
}

/** This run's transpiled copy of a source file, named from the root: `builtPath("cli/main.ts")`. */
export function builtPath(file: string): string {
  return join(inject("distDir"), file.replace(/\.ts$/, ".js"));
}

/** Runs `meterline` to its end. A failing exit code is a result, not an exception. */
export function runCli(args: string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  return startCli(args, options).exited;
}

export function startCli(args: string[], options: ProcessOptions = {}): RunningProcess {
  return startScript("cli/main.ts", args, options);
}

/** Starts a source file as a process. It is killed at the end of the test file at the latest. */
export function startScript(file: string, args: string[], options: ProcessOptions = {}): RunningProcess {
  const inherited = Object.entries(process.env).filter(([name]) => !METERLINE_SETTING.test(name));
  // Libraries change their defaults under NODE_ENV=test, and users do not run with it.
  const env = { ...Object.fromEntries(inherited), NODE_ENV: undefined, ...options.env };
  // Optimizing the embedded database's WebAssembly costs a short process more than it saves.
  const child = spawn(process.execPath, ["--liftoff-only", builtPath(file), ...args], { env, cwd: options.cwd });
  // A process may end without reading its input.
  child.stdin.on("error", () => {}).end(options.input);

  const started = {
    child,
    stdout: "",
    stderr: "",
    exited: new Promise<ProcessResult>((resolve, reject) => {
      child.once("error", reject).once("close", (code, signal) => {
        running.delete(started);
        resolve({ code, signal, stdout: started.stdout, stderr: started.stderr });
      });
    }),
    async waitForOutput(pattern: RegExp, timeoutMs = 60_000) {
      const deadlineMs = Date.now() + timeoutMs;
      for (;;) {
        const match = started.stdout.match(pattern) ?? started.stderr.match(pattern);
        if (match) return match;
        if (!running.has(started) || Date.now() > deadlineMs) {
          throw new Error(`${file} never printed ${pattern}. Its output:\n${started.stdout}${started.stderr}`);
        }
        await sleep(25);
      }
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return started.exited;
    },
  };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      started[stream] += text;
    });
  }
  running.add(started);
  return started;
}
