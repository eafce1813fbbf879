/** A queue. On a long array, each `shift` would move all that is left. */
export class Fifo<T> {
  private next = 0;

  constructor(private readonly items: T[]) {}

  get first(): T | undefined {
    return this.items[this.next];
  }

  push(item: T): void {
    this.items.push(item);
  }

  shift(): T | undefined {
    return this.next < this.items.length ? this.items[this.next++] : undefined;
  }
}

/** Adds `item` to the queue under `key`. */
export function enqueue<K, T>(queues: Map<K, Fifo<T>>, key: K, item: T): void {
  const queue = queues.get(key);
  if (queue) queue.push(item);
  else queues.set(key, new Fifo([item]));
}
