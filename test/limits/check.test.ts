import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

test("a list that never ends fails its check at 64 MiB, and the other checks run", async ({ box }) => {
  const server = box.peer(({ server }) =>
    server({
      ping: () => ({}),
      "tools/list": (_params, id) => ({
        tools: [{ name: `t${id}`, description: "long ".repeat(2 ** 20), inputSchema: { type: "object" } }],
        nextCursor: `${id}`,
      }),
    }),
  );
  const { code, stdout } = await box.run(["check", "--skip", "bad-params", "--protocol", "mcp", "--", ...server], {
    capMb: 500,
  });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAIL +tools-list .*not ended after 64 MiB.*PASS +ping/s)]);
});

test("a request with an answer of over 1 MiB is not repeated after every check", async ({ box }) => {
  const server = box.peer(({ server }) => server({ ping: () => ({ _meta: { padding: "long ".repeat(2 ** 20) } }) }));
  const { stdout } = await box.run(["check", "--protocol", "mcp", "--", ...server], { capMb: 250 });
  expect(stdout).toMatch(/PASS +ping.*PASS +id-string/s);
  expect(stdout).not.toContain("ping with id");
});
