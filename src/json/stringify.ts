/** JSON text that `stringify` splices in untouched. */
export class RawJson {
  readonly source: string;

  constructor(source: string) {
    // In valid JSON a line break can only be white space, and a frame must stay on one line.
    this.source = source.replace(/[\r\n]/g, " ");
  }
}

const PLACEHOLDER = `raw-json-${Math.random().toString(36).slice(2)}`;

export function stringify(value: unknown, indent?: number): string {
  const sources: string[] = [];
  const setAside = (_key: string, item: unknown): unknown => {
    if (!(item instanceof RawJson)) return item;
    sources.push(item.source);
    return PLACEHOLDER;
  };
  const text = JSON.stringify(value, setAside, indent);
  let next = 0;
  return sources.length === 0 ? text : text.replaceAll(`"${PLACEHOLDER}"`, () => sources[next++] as string);
}
