import { randomBytes } from "node:crypto";

/** Random rather than counted: a loaded session already holds the ids of an earlier run. */
export const uniqueId = (prefix) => `${prefix}_${randomBytes(4).toString("hex")}`;
