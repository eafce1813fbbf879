/** What a command's action gets from the process, beside its flags. */
export interface Invocation {
  /** What followed `--`. */
  argv?: string[];
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  wiredbg ${line}`).join("\n")}`;
}
