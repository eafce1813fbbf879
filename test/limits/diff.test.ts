import { expect } from "vitest";
import { test } from "../support/sandbox.ts";
import { Script, said } from "../support/scripted-recording.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const taking = (inputSchema) =>
  new Script()
    .server()
    .ask("tools/list")
    .answer({ tools: [{ name: "t", inputSchema }] });
const returning = (result) => new Script().server().tool("t", {}, result);

function diff(box, run) {
  const files = [1, 2].map((side) => box.write(`${side}.jsonl`, run(side).text));
  return box.json(["diff", ...files], { capMb: 300 });
}

test("all changes of a large result are counted, and the first are listed", async ({ box }) => {
  const result = await diff(box, (side) => returning({ rows: many(100_000, (index) => ({ n: index + side })) }));
  expect([result.code, result.change_count, result.changes.length]).toEqual([1, 100_000, 1000]);
});

test("two unlike webs of references are given up", async ({ box }) => {
  const web = (side) => {
    const ref = (index) => ({ $ref: `#/$defs/${index % 3001}` });
    const part = (index) => ({ title: `${index}`, properties: { a: ref(index + 1), b: ref(index * (side + 1)) } });
    return taking({ ...ref(1), $defs: { ...many(3001, part) } });
  };
  const { code, not_compared } = await diff(box, web);
  expect(code).toBe(1);
  expect(not_compared.map(({ reason }) => reason).join()).toContain("more changes than are counted");
});

test("a tree whose lists differ in length at every level is compared", async ({ box }) => {
  const tree = (side) => many(60, String).reduce((child) => ({ children: [child, ...many(side - 1, String)] }), side);
  expect(await diff(box, (side) => returning(tree(side)))).toMatchObject({ code: 1, change_count: 61 });
});

test("JSON inside JSON text is followed only so deep", async ({ box }) => {
  const wrap = (text) => `${"[".repeat(490)}${JSON.stringify(text)}${"]".repeat(490)}`;
  const nested = (side) => returning(said(many(14, String).reduce(wrap, `${side}`)));
  expect(await diff(box, nested)).toMatchObject({ code: 1, change_count: 1 });
});

test("what a long reply has past the limit is named as not compared", async ({ box }) => {
  for (const ending of ["a", "b"]) {
    const peer = box.peer(
      ({ agent, say }, ending) =>
        agent({
          "session/prompt"() {
            say("word ".repeat(300_000) + ending);
            return { stopReason: "end_turn" };
          },
        }),
      ending,
    );
    await box.run(["prompt", "--prompt", "go", "--file", `${ending}.jsonl`, "--", ...peer]);
  }
  const { stdout } = await box.run(["diff", "--json", "a.jsonl", "b.jsonl"], { capMb: 200 });
  expect(JSON.parse(stdout).not_compared).toEqual([
    { path: "calls.session/prompt.result.text", reason: "not compared past the limit of 1,048,576 characters" },
  ]);
});
