import { detached } from "../../base/detached.ts";
import { asObject } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";

const MAX_IDS = 100_000;

/** The host's requests that the child has not answered yet. */
export class Debts {
  private readonly ids = new Set<unknown>();
  /** Too many were open to keep count, so one always may be. */
  private lostCount = false;

  get owed(): boolean {
    return this.ids.size > 0 || this.lostCount;
  }

  see(entries: Entry[]): void {
    if (this.lostCount) return;
    for (const { json, direction } of entries) {
      const value = json?.value;
      if (Array.isArray(value)) for (const member of value) this.seeMessage(member, direction === "sent");
      else this.seeMessage(value, direction === "sent");
    }
  }

  private seeMessage(message: unknown, fromHost: boolean): void {
    const { id, method, params } = asObject(message);
    if (!fromHost) {
      if (method === undefined) this.ids.delete(id);
    } else if (method === "notifications/cancelled") this.ids.delete(asObject(params).requestId);
    else if (method !== undefined && id !== undefined) this.ids.add(typeof id === "string" ? detached(id) : id);
    this.lostCount ||= this.ids.size > MAX_IDS;
  }
}
