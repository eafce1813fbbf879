import path from "node:path";
import { startApp } from "../../../examples/state-machine/app/server.ts";
import type { Scenario } from "../measure.ts";
import { peer, wiredbg } from "../programs.ts";

const example = (name: string): string => path.resolve("examples/state-machine", name);
const explore = [...wiredbg, "explore", "--no-llm"];
const target = ["sudo-meow", "--config", example("wiredbg.json")];
const onExample = [...explore, ...target, "--allow", "trigger_event", "--machine", example("machine.json")];

export const SCENARIOS: Scenario[] = [
  {
    name: "explore --no-llm: the desk pet, 8 states and 4 events",
    contenders: [{ name: "wiredbg", command: onExample }],
    async prepare() {
      const { url, stop } = await startApp({ port: 0, bugs: new Set() });
      // The port is known only now.
      onExample.push("--env", `SUDO_MEOW_DEBUG_URL=${url}`);
      return stop;
    },
  },
  {
    // A list past 64 KiB is a finding, and so a failed run.
    name: "explore --no-llm: an instant server with 200 tools",
    contenders: [
      { name: "wiredbg", command: [...explore, "--allow", "*", "--", ...peer("instant-server.mjs"), "200"] },
    ],
  },
  {
    name: "explore --no-llm: 5,000 tools, each with its own schema",
    runs: 1,
    contenders: [{ name: "wiredbg", command: [...explore, "--", ...peer("heavy-server.mjs"), "5000"] }],
  },
];
