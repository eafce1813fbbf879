import { compactJson } from "../json/printable.ts";
import { print } from "./output.ts";

const PIECE_LENGTH = 2 ** 16;

/** Prints what `printableJson` gives, in pieces: as one string, a long list of results is in memory several times. */
export function printJson(result: object): void {
  let piece = "";
  const add = (text: string): void => {
    piece += text;
    if (piece.length < PIECE_LENGTH) return;
    print(piece);
    piece = "";
  };
  const indented = (value: unknown, indent: string): string => compactJson(value, 2).replaceAll("\n", `\n${indent}`);
  const members = Object.entries(result).filter(([, value]) => value !== undefined);
  for (const [nth, [key, value]] of members.entries()) {
    add(`${nth === 0 ? "{" : ","}\n  "${key}": `);
    if (Array.isArray(value) && value.length > 0) {
      for (const [index, item] of value.entries()) add(`${index === 0 ? "[" : ","}\n    ${indented(item, "    ")}`);
      add("\n  ]");
    } else add(indented(value, "  "));
  }
  print(`${piece}\n}\n`);
}
