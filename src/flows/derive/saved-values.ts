import { holdsMask } from "../../recording/redaction/secret.ts";
import type { Varying } from "./expectations.ts";
import { byCall, type Handle, handlesIn, isDistinct, NAMES_HANDLE, type Use } from "./handles.ts";

const MAX_NAME = 100;

/** Gives each handle a variable. */
export class SavedValues {
  private readonly names = new Map<Handle, string>();
  private readonly byCall: Map<number, Handle[]>;
  private readonly distinct = new Map<string, Handle>();

  constructor(handles: Handle[]) {
    this.byCall = byCall(handles);
    const taken = new Map<string, number>();
    for (const handle of handles) {
      // Without its own number, a key cannot collide with a numbered one.
      const stem =
        handle.key
          .replace(/[^\w-]/g, "_")
          .slice(0, MAX_NAME)
          .replace(/(?:_\d+)+$/, "") || "value";
      const count = (taken.get(stem) ?? 0) + 1;
      taken.set(stem, count);
      this.names.set(handle, count > 1 ? `${stem}_${count}` : stem);
      if (handle.opaque && isDistinct(handle)) this.distinct.set(handle.source, handle);
    }
  }

  nameOf(handle: Handle): string {
    return this.names.get(handle) as string;
  }

  /** A step's `save`. */
  savedBy(call: number): Map<string, unknown> {
    const place = ({ path, pattern }: Handle): unknown => (pattern === undefined ? path : { path, pattern });
    return new Map(this.byCall.get(call)?.map((handle) => [this.nameOf(handle), place(handle)]));
  }

  /** How the answer to a call is to take the handles in it. A short one counts only if this call has to do with it. */
  at(call: number, uses: Use[]): Varying {
    const own = [...handlesIn(uses), ...(this.byCall.get(call) ?? [])].filter(
      ({ opaque, source }) => opaque && !holdsMask(source),
    );
    const near = new Map(own.map((handle) => [handle.source, handle]));
    return (source, key) => {
      const handle = this.distinct.get(source) ?? (key === "" || NAMES_HANDLE.test(key) ? near.get(source) : undefined);
      return handle && (handle.call < call ? this.nameOf(handle) : null);
    };
  }
}
