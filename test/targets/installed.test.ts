import { expect, test } from "vitest";
import { missingNpxPackage, withoutDownloads } from "../../src/targets/installed.ts";

test.each([
  ["npx -y @scope/absent@1.2 --acp", "@scope/absent"],
  ["npx --loglevel=error -p absent run", "absent"],
  ["npm exec --yes absent", "absent"],
  ["npx -y ./folder", undefined],
  ["npx github:owner/name", undefined],
  ["npx --loglevel error absent", undefined],
  ["node absent", undefined],
])("the package that `%s` lacks is %s", (command, name) => {
  expect(missingNpxPackage({ command: command.split(" "), cwd: "/", env: { HOME: "/nowhere" } })).toBe(name);
});

test.each([
  ["npm exec a", "npm exec --offline a"],
  ["/bin/uvx a", "/bin/uvx --offline a"],
  ["npm start", "npm start"],
])("`%s` without downloads is `%s`", (command, expected) => {
  expect(withoutDownloads(command.split(" ")).join(" ")).toBe(expected);
});
