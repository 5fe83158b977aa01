import { MeterlineError, messageOf } from "../../domain/values/index.js";

export type FileFaultCode =
  | "unreadableFile"
  | "emptyFile"
  | "malformedFile"
  | "fileTooLarge"
  | "unknownSheet"
  | "ambiguousSheet"
  | "noHeader"
  | "unknownColumn"
  | "duplicateColumn"
  | "missingColumn"
  | "ambiguousTime"
  | "ambiguousDate"
  | "ambiguousNumber"
  | "invalidPrice"
  | "invalidInvoice";

/** A fault of a whole file. `inFile` puts the file's name before the message. */
export function fileFault(code: FileFaultCode, message: string): MeterlineError {
  return new MeterlineError(code, message);
}

/** For whatever a format's library throws. */
export function damaged(kind: string, error: unknown): MeterlineError {
  if (error instanceof MeterlineError) return error;
  return fileFault("unreadableFile", `The ${kind} cannot be read (${messageOf(error)}). Export or copy it again`);
}

export function inFile(name: string, error: unknown): unknown {
  return error instanceof MeterlineError ? new MeterlineError(error.code, `${name}: ${error.message}`) : error;
}

/** A value that a message can point at. */
export interface Sighting {
  readonly line: number;
  readonly text: string;
}
