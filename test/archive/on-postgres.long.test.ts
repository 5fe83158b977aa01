import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { archiveContract } from "./archive-contract.js";

describeOnStack("the archive of a history in Postgres", () =>
  describeWithPrograms(["pg_dump", "psql"], "with pg_dump", () => archiveContract(() => ({}))),
);
