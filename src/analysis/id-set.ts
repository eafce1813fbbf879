import { Recent } from "../base/recent.ts";

const SHORT_RUN = 10;

/** Ids as JSON text. Most senders count up, and such a run of ids takes no memory however long it gets. */
export class IdSet {
  private first = 0;
  private next = 0;
  private others = new Recent<string>();

  /** Whether an id that is missing may once have been here. */
  get hasForgotten(): boolean {
    return this.others.hasForgotten;
  }

  has(id: string): boolean {
    const number = Number(id);
    return (number >= this.first && number < this.next && Number.isInteger(number)) || this.others.get(id) === true;
  }

  add(id: string): void {
    const number = Number(id);
    // The handshake's ids often stand apart from the rest, so a short run gives way to a new one.
    if (number !== this.next && this.next - this.first < SHORT_RUN && Number.isSafeInteger(number)) {
      for (let earlier = this.first; earlier < this.next; earlier++) this.others.set(String(earlier), true);
      this.first = this.next = number;
    }
    if (number === this.next) this.next++;
    else this.others.set(id, true);
  }

  clear(): void {
    this.first = this.next = 0;
    this.others = new Recent();
  }
}
