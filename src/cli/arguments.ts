import type { Option } from "commander";

/**
 * Splits off the command after `--`, and rewrites the spellings of Go's flag package that acpdbg users type:
 * `-timeout 5s` and `--stderr=false`.
 */
export function prepareArguments(words: string[], options: readonly Option[]): { words: string[]; argv?: string[] } {
  const known = (flag: string): Option | undefined => options.find(({ long }) => long === flag);
  const prepared: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (word === "--") return { words: prepared, argv: words.slice(index + 1) };
    const [, name, value] = /^--?([a-z][a-z-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const option = known(`--${name}`);
    if (!option) prepared.push(word);
    else if (option.required)
      prepared.push(`--${name}`, ...(value === undefined ? words.slice(++index, index + 1) : [value]));
    else if (value === undefined || /^(?:1|t|true)$/i.test(value)) prepared.push(`--${name}`);
    else if (!/^(?:0|f|false)$/i.test(value)) prepared.push(word);
    else if (known(`--no-${name}`)) prepared.push(`--no-${name}`);
  }
  return { words: prepared };
}
