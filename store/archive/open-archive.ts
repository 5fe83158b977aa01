import { MeterlineError } from "../../domain/values/index.js";
import { openFileStore } from "../../infra/archive/file-store.js";
import type { Needs } from "../needs.js";
import type { ArchiveFiles } from "./archive-files.js";

/** Parquet's libraries load here, on first use. */
export async function openArchive(needs: Needs<"config" | "environment" | "logger">): Promise<ArchiveFiles> {
  const { archive } = needs.config;
  if (archive === undefined)
    throw new MeterlineError("archiveUnreadable", "Some history is archived: set METERLINE_ARCHIVE_URL to its place");
  return new (await import("./archive-files.js")).ArchiveFiles(await openFileStore(archive.place), needs);
}
