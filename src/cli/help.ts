import path from "node:path";
import type { HelpConfiguration, Option } from "commander";

/** Terser than commander's own: choices stand in the flag, and a command is only its name. */
export const HELP_STYLE: HelpConfiguration = {
  subcommandTerm: (command) => command.name(),
  visibleCommands: (command) => [...command.commands],
  visibleOptions: (command) => command.options.filter(({ hidden }) => !hidden),
  optionTerm: ({ flags, argChoices = [] }) =>
    argChoices.length > 0 && argChoices.length <= 4 ? flags.replace(/<.*>/, `<${argChoices.join("|")}>`) : flags,
  optionDescription: (option) => option.description + defaultOf(option),
};

function defaultOf({ required, defaultValue, defaultValueDescription }: Option): string {
  return required && defaultValue !== undefined ? ` (default: ${defaultValueDescription ?? defaultValue})` : "";
}

/** What ends a help text. `page` is a path from the package's root. */
export function helpFooter(examples: string[], page: string): string {
  const lines = examples.map((line) => `  wiredbg ${line}\n`).join("");
  return `\nExamples:\n${lines}\nManual: ${path.join(import.meta.dirname, "..", page)}`;
}
