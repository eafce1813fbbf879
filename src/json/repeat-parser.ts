import { outlineOf, Shape } from "./shape.ts";
import { type Json, parseJson } from "./value.ts";

/** In longer texts the time goes into the strings, which JSON.parse reads faster than a pattern. */
const MAX_SOURCE_LENGTH = 1024;
const MAX_SHAPES = 16;
// Learning costs as much as hundreds of parses, so a short run never does it, and a long one only now and then.
const MISSES = { beforeLearning: 500, betweenLessons: 61, betweenReviews: 4000 };
/** A shape with fewer hits from one review to the next costs more in failed tries than it saves. */
const MIN_HITS = 400;

/**
 * Parses as JSON.parse does, but several times faster where texts differ only in their strings and numbers, as the
 * frames of a long run do. It learns the few shapes that are common, and leaves the rest to JSON.parse.
 */
export class RepeatParser {
  private readonly byOutline = new Map<string, Shape>();
  /** Those that have been seen twice. */
  private shapes: Shape[] = [];
  private last?: Shape;
  private misses = 0;
  private nextLesson = MISSES.beforeLearning;

  constructor(private readonly parseAny = parseJson) {}

  readonly parse = (source: string): Json | undefined => {
    if (source.length > MAX_SOURCE_LENGTH) return this.parseAny(source);
    try {
      const value = this.parseByShape(source);
      if (value !== undefined) return { value, source };
    } catch {
      return undefined;
    }
    const json = this.parseAny(source);
    if (++this.misses >= MISSES.betweenReviews) this.review();
    else if (json && this.misses >= this.nextLesson) this.learn(source);
    return json;
  };

  private parseByShape(source: string): unknown {
    const { last } = this;
    const likely = last?.next;
    const guessed = likely?.parse(source);
    if (guessed !== undefined) return this.hit(likely as Shape, guessed);
    for (const shape of this.shapes) {
      const value = shape === likely ? undefined : shape.parse(source);
      if (value === undefined) continue;
      if (last) last.next = shape;
      return this.hit(shape, value);
    }
    return undefined;
  }

  private hit(shape: Shape, value: unknown): unknown {
    shape.hits++;
    this.last = shape;
    return value;
  }

  private learn(source: string): void {
    this.nextLesson = this.misses + MISSES.betweenLessons;
    const outline = this.shapes.length < MAX_SHAPES ? outlineOf(source) : undefined;
    if (!outline) return;
    const shape = this.byOutline.get(outline.key);
    if (!shape) this.byOutline.set(outline.key, new Shape(outline));
    else {
      shape.learn(outline);
      if (!this.shapes.includes(shape)) this.shapes.push(shape);
    }
  }

  /** Drops the shapes that do not pay. If none does, it stops trying for a good while. */
  private review(): void {
    const before = this.shapes.length;
    this.shapes = this.shapes.filter(({ hits }) => hits >= MIN_HITS).sort((a, b) => b.hits - a.hits);
    for (const [key, shape] of this.byOutline) {
      if (!this.shapes.includes(shape)) this.byOutline.delete(key);
      Object.assign(shape, { hits: 0, next: undefined });
    }
    this.last = undefined;
    // Where learning brought nothing that lasts, the next misses are of rare shapes too.
    this.misses = this.shapes.length < before || before === 0 ? -5 * MISSES.betweenReviews : 0;
    this.nextLesson = 0;
  }
}
