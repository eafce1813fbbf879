import { inert } from "./terminal-text.ts";

export interface TestCase {
  name: string;
  ms: number;
  failure?: string;
  skipped?: string;
  output?: string;
}

/** XML 1.0 cannot hold control characters or noncharacters, not even as references. */
function xml(text: string): string {
  return inert(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function renderJunit(suite: string, cases: TestCase[]): string {
  const seconds = (ms: number): string => (ms / 1000).toFixed(3);
  const count = (key: "failure" | "skipped"): number => cases.filter((test) => test[key] !== undefined).length;
  const headline = (text: string): string => xml(text.split("\n")[0] ?? "");
  const body = cases.map(({ name, ms, failure, skipped, output }) =>
    [
      `    <testcase classname="${xml(suite)}" name="${xml(name)}" time="${seconds(ms)}">`,
      failure !== undefined && `      <failure message="${headline(failure)}">${xml(failure)}</failure>`,
      skipped !== undefined && `      <skipped message="${headline(skipped)}"/>`,
      output && `      <system-out>${xml(output)}</system-out>`,
      "    </testcase>",
    ].filter(Boolean),
  );
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="0" skipped="${count("skipped")}"`;
  const time = seconds(cases.reduce((sum, { ms }) => sum + ms, 0));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="${xml(suite)}" ${totals} time="${time}">`,
    ...body.flat(),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
