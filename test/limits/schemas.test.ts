import { expect } from "vitest";
import { test } from "../support/sandbox.ts";
import { received, said, sent, serverRun } from "../support/written-runs.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const CAPPED = { capMb: 250 };

/** A server with one tool for each schema of `.a`. */
const toolsFor = (schemas) =>
  schemas.map(({ $defs, ...a }, index) => ({
    name: `t${index}`,
    inputSchema: { type: "object" },
    outputSchema: { type: "object", properties: { a }, $defs },
  }));

const wordsOf = ({ findings }) =>
  findings.flatMap(({ rule, message }) => (rule === "output-schema-broken" ? message : [])).join("\n");

function lint(box, schemas, a) {
  const tools = toolsFor(schemas);
  const calls = tools.flatMap(({ name }) => [
    sent({ id: name, method: "tools/call", params: { name } }),
    received({ id: name, result: { ...said("done"), structuredContent: { a } } }),
  ]);
  return box.json(["lint", box.write("run.jsonl", serverRun(calls, JSON.stringify(tools)))], CAPPED);
}

/** Each level refers to the next twice. */
function nest(keyword) {
  const level = (index) => ({ [keyword]: many(2, () => ({ $ref: `#/$defs/${index + 1}` })) });
  return { $ref: "#/$defs/0", $defs: { ...many(40, level), 40: { type: "string" } } };
}

test.for([
  ["a nest of anyOf", nest("anyOf"), 1, "more than 20,000 errors at once"],
  ["a nest of allOf", nest("allOf"), 1, ".a must be a string, but is 1"],
  ["a loop of references", { allOf: [{ $ref: "#/properties/a" }] }, 1, "refers to itself without end"],
  ["a long search by contains", { contains: { const: 1 } }, many(30_000, () => 0), "more than 20,000 errors at once"],
  ["a huge enum", { enum: many(150_000, (index) => `v${index}`) }, "v1", "longer than the limit of 1 MiB"],
  [
    "200 wrong branches for each of 50,000 items",
    { items: { anyOf: many(200, (index) => ({ required: [`k${index}`] })) } },
    many(50_000, () => ({})),
    '.a[0] lacks "k0"',
  ],
])("%s, live and in lint", async ([, schema, a, words], { box }) => {
  const script = ({ server }, { tools, a }) =>
    server({ "tools/list": () => ({ tools }), "tools/call": () => ({ content: [], structuredContent: { a } }) });
  const peer = box.peer(script, { tools: toolsFor([schema]), a });
  expect(wordsOf(await box.json(["mcp-test", "--tool", "t0", "--", ...peer], CAPPED))).toContain(words);
  expect(wordsOf(await lint(box, [schema], a))).toContain(words);
});

test("2,000 patterns that never end share one time limit", { timeout: 120_000 }, async ({ box }) => {
  const patterns = many(2000, (index) => ({ pattern: `^(a+)+${index}$` }));
  const words = wordsOf(await lint(box, patterns, "a".repeat(60)));
  expect(words).toMatch(/took more than 2 s.*\n.*are 5 s past their time limit/);
});
