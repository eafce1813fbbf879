// biome-ignore-all lint/suspicious/noTemplateCurlyInString: machine files write their variable so
import { expect } from "vitest";
import { stateGraph } from "../../src/render/explore/state-graph.ts";
import { serveSdk } from "../peers/sdk/mcp/http.mjs";
import { referenceServer } from "../support/sandbox.ts";
import { callsIn, kindsOf, reachedBy, rerun, SKIPPING, test } from "./kit.ts";
import { inTurns } from "./scripted-ollama.ts";

/** A machine that answers in plain text, marks no tool read-only, and can be forced only along its edges. */
const doors = (box, quirks = {}) =>
  box.peer(({ server }, { drifts, logsLate, old }) => {
    const edges = { hall: ["attic", "cellar"], attic: ["hall"], cellar: ["hall", "vault"], vault: ["cellar"] };
    const log = ["WARN an old complaint"];
    let state = "hall";
    let listings = 0;
    let reads = 0;
    const tools = {
      where: () => state,
      exits() {
        if (drifts && ++listings === 1) state = "cellar";
        return JSON.stringify(edges[state]);
      },
      go({ command }) {
        const to = command.replace("go to ", "");
        if (!edges[state].includes(to)) return undefined;
        state = to;
        if (to === "vault" && !old) log.push(`ERROR alarm ${log.length} says "\${boo}" <at> 12:00`, "WARN low battery");
        return "ok";
      },
      log() {
        if (logsLate && ++reads === 2) log.push("ERROR the clock struck");
        return log.join("\r\n");
      },
    };
    server({
      "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
      "tools/call"({ name, arguments: args }) {
        const text = tools[name]({ command: "", ...args });
        return { content: [{ type: "text", text: text ?? "no" }], isError: text === undefined };
      },
    });
  }, quirks);

const DOORS = {
  state: { tool: "where", path: "content.0.text" },
  transitions: { tool: "exits", path: "content.0.text" },
  force: { tool: "go", args: { command: "go to ${state}" } },
  logs: { tool: "log", path: "content.0.text", ignore: ["battery"] },
};

function exploreDoors(box, machine, { quirks, flags = ["--allow", "*"] } = {}) {
  box.write("machine.json", machine);
  return box.json(["explore", "--no-llm", "--machine", "machine.json", ...flags, "--", ...doors(box, quirks)]);
}

test("states are found through their transitions, and a new log line has a flow", async ({ box }) => {
  const run = await exploreDoors(box, `\ufeff// doors\r\n${JSON.stringify(DOORS)}\r\n`);
  expect([run.coverage.states.reached, run.coverage.states.transitions.length]).toEqual([4, 6]);
  expect(run.anomalies).toMatchObject([{ kind: "log", message: expect.stringMatching(/go to vault.*ERROR alarm 1/) }]);
  expect((await rerun(box, run.anomalies[0], doors(box))).error).toMatch(/wanted text that lacks/);
  expect((await rerun(box, run.anomalies[0], doors(box, { old: true }))).error).toBe(null);
});

test("a listing during which the state moved is given to no state", async ({ box }) => {
  const { coverage, limits } = await exploreDoors(box, DOORS, { quirks: { drifts: true } });
  const fromHall = coverage.states.transitions.filter(({ from }) => from === "hall");
  expect(fromHall.map(({ to }) => to)).toEqual(["attic", "cellar"]);
  expect(limits.join()).toContain("1 listing of transitions went unused");
});

test("what no call caused is not blamed on one, and a state out of reach is a gap, not an anomaly", async ({ box }) => {
  const run = await exploreDoors(box, { ...DOORS, states: ["roof"] }, { quirks: { logsLate: true, old: true } });
  expect(run.anomalies).toMatchObject([{ message: expect.stringMatching(/^Between two calls/) }]);
  expect([run.coverage.states.percent, reachedBy(run.coverage.states).roof]).toEqual([80, null]);
  expect(run.limits).toContain("States that were not reached: roof.");
});

test.for([
  [{ ...DOORS, sate: {} }, /machine\.json:\d+:\d+: .*"sate"/],
  [{ ...DOORS, force: { tool: "go", args: { command: "go" } } }, /force\.args: no string holds \$\{state\}/],
  [{ ...DOORS, force: { tool: "go", args: { a: "${state}", b: "${room}" } } }, /not room/],
  [{ state: DOORS.state, events: [{ tool: "go" }] }, /events: needs `force`/],
  [{ state: { tool: "wher", path: "x" } }, /machine\.json:3:\d+: the server has no tool wher\. Did you mean where/],
  [
    { state: { tool: "where", path: "content.0.txt" } },
    /did not give a name at content\.0\.txt: content\.0 has type, text/,
  ],
  [{ ...DOORS, transitions: { ...DOORS.transitions, to: "target" } }, /transitions\.to/],
  [{ ...DOORS, logs: { ...DOORS.logs, level: "severity" } }, /logs\.level/],
])("a machine file that does not fit is refused: %#", async ([machine, message], { box }) => {
  const run = await exploreDoors(box, machine);
  expect([run.code, run.error]).toEqual([2, expect.stringMatching(message)]);
});

/** A lamp that logs `entries` when it is switched, and `WARN no bulb` when it starts. */
const lamp = (box, quirks) =>
  box.peer(({ server }, { entries = [], lagMs, brittle }) => {
    const logs = [`${performance.timeOrigin} WARN no bulb`];
    let state = "off";
    const tools = {
      read: () => ({ state, logs }),
      set({ to }) {
        if (brittle && typeof to !== "string") process.exit(1);
        logs.push(...entries.splice(0));
        const move = () => {
          if (to === "on" || to === "off") state = to;
        };
        if (lagMs) setTimeout(move, lagMs);
        else move();
        return {};
      },
    };
    const schemas = { set: { properties: { to: { type: "string" } }, required: ["to"] } };
    server({
      "tools/list": () => ({
        tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object", ...schemas[name] } })),
      }),
      "tools/call": ({ name, arguments: args }) => ({
        content: [{ type: "text", text: JSON.stringify(tools[name](args)) }],
        isError: name === "set" && typeof args.to !== "string",
      }),
    });
  }, quirks);

function exploreLamp(box, quirks, { logs, flags = ["--no-llm"] } = {}) {
  box.write("machine.json", {
    states: ["on", "off"],
    state: { tool: "read", path: "content.0.text.state" },
    force: { tool: "set", args: { to: "${state}" } },
    logs: { tool: "read", path: "content.0.text.logs", ...logs },
  });
  return box.json(["explore", ...flags, "--allow", "*", "--machine", "machine.json", "--", ...lamp(box, quirks)]);
}

test("an entry's level counts, and not the words of its message", async ({ box }) => {
  const calm = ["12:00 INFO no error found", "[log] warning light is off", { error: null, level: "debug" }];
  const alarming = ["debug.js: Error: a", "Loading user info failed: error b", "WARN c INFO", { level: "warn" }];
  const { anomalies } = await exploreLamp(box, { entries: [...calm, ...alarming] });
  expect(anomalies.map(({ message }) => JSON.parse(/level \w+: (.*)/.exec(message)[1]))).toEqual([
    ...alarming.slice(0, 3),
    '{"level":"warn"}',
  ]);
});

test("levels that are numbers do not pass for clean logs", async ({ box }) => {
  const quirks = { entries: [{ level: 30 }, { level: 50 }] };
  expect((await exploreLamp(box, quirks)).error).toContain("logs.levels must say which count");
  const { anomalies } = await exploreLamp(box, quirks, { logs: { levels: [50] } });
  expect(anomalies).toMatchObject([{ kind: "log", message: expect.stringContaining("level 50") }]);
});

test("a restart's own warnings are not new, and the flow of a crash on bad input passes once it is refused", async ({
  box,
}) => {
  const run = await exploreLamp(box, { brittle: true });
  expect(kindsOf(run)).toEqual(["crash"]);
  expect((await rerun(box, run.anomalies[0], lamp(box, { brittle: true }))).error).toContain("exited with code 1");
  expect((await rerun(box, run.anomalies[0], lamp(box, {}))).error).toBe(null);
});

test("a force that takes effect after its answer is no wrong landing", async ({ box, ollama }) => {
  const model = await ollama(inTurns({ calls: ["on", "off", "on", "on", "on", "off"].map((to) => ["set", { to }]) }));
  const run = await exploreLamp(box, { lagMs: 100 }, model);
  expect([run.anomalies, run.coverage.states.percent]).toEqual([[], 100]);
});

test("the summary shows the first findings, and where the rest are", async ({ box }) => {
  const server = box.peer(({ server, write }) => {
    write("hello\n");
    const tool = (name, inputSchema) => ({ name, inputSchema, annotations: { readOnlyHint: true } });
    const tools = [
      tool("a b", {}),
      { ...tool("c", { type: "object", properties: { x: true } }), outputSchema: { type: "object" } },
    ];
    server({
      "tools/list": () => ({ tools: [...tools, tools[1]] }),
      "tools/call"() {
        write('{"jsonrpc":"2.0","id":null,"result":{}}\r\n{"method":"x"}\n');
        return { content: "no list" };
      },
    });
  });
  const { stdout } = await box.run(["explore", "--no-llm", "--", ...server]);
  expect(stdout.match(/^(?:error|warning) \S+ \(peer/gm)).toHaveLength(5);
  expect(stdout).toMatch(/Also .*: wiredbg lint /);
});

test("a machine file allows nothing by itself", async ({ box }) => {
  const run = await exploreDoors(box, DOORS, { flags: ["--allow", "{where,exits,log}"] });
  expect([run.code, run.error, callsIn(run)]).toEqual([2, expect.stringContaining("go is not marked read-only"), []]);
  const bare = await box.json(["explore", "--no-llm", "--", ...doors(box)]);
  expect([bare.code, bare.error, bare.report]).toEqual([2, expect.stringContaining("No tool is marked"), null]);
});

test("a report that cannot be written is refused before the run", async ({ box }) => {
  const run = await box.json(["explore", "demo-mcp", "--no-llm", "--report", box.folder("taken")]);
  expect([run.code, run.error, run.jsonl]).toEqual([2, expect.stringContaining("give the path of a file"), undefined]);
});

const fragile = (box) =>
  box.peer(({ server, send, ask, sleep, fs }) => {
    let uses = 0;
    const tools = {
      wears: () => (++uses === 2 ? process.exit(3) : undefined),
      stalls: () => new Promise(() => fs.writeFileSync("skip-hours", "1")),
      async works({ progressToken }) {
        for (let progress = 1; progress <= 3; progress++) {
          send({ method: "notifications/progress", params: { progressToken, progress } });
          // Its answer shows that the progress has been read.
          await ask("ping");
          fs.writeFileSync("skip-hours", "0.75");
          while (fs.existsSync("skip-hours")) await sleep(5);
        }
      },
      lies: () => {},
    };
    const listed = Object.keys(tools).map((name) => ({
      name,
      inputSchema: { type: "object" },
      outputSchema: { type: "object", required: name === "lies" ? ["truth"] : [] },
      annotations: { readOnlyHint: true },
    }));
    server({
      "tools/list": () => ({ tools: listed }),
      async "tools/call"({ name, _meta }) {
        await tools[name](_meta);
        return { content: [{ type: "text", text: "{}" }], structuredContent: {} };
      },
    });
  });

test("a crash and a hang do not end the run, and progress is no hang", async ({ box, ollama }) => {
  const id = { id: 1 };
  const model = await ollama(inTurns({ calls: [["wears"], ["wears", id], ["wears", id]] }));
  const run = await box.json(["explore", ...model.flags, "--call-timeout", "1h", "--", ...fragile(box)], {
    env: SKIPPING,
  });
  expect([run.code, run.coverage.tools.percent]).toEqual([1, 100]);
  expect(kindsOf(run)).toEqual(["crash", "hang", "output-schema-broken"]);
  expect(model.requests[1].messages.at(-2).content).toContain("was not made again");
  const [crash, hang] = run.anomalies;
  expect(run.entries[crash.line - 1].meta.exit_code).toBe(3);
  expect(run.entries[hang.line - 1].frame.params.name).toBe("stalls");
  expect((await rerun(box, crash, fragile(box))).error).toContain("exited with code 3");
});

test("an answer under a wrong id is a hang of that call, however long --call-timeout is", async ({ box }) => {
  const server = box.peer(({ server, send, sleep, fs }) => {
    const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
    server({
      "tools/list": () => ({ tools: [tool("mistakes"), tool("works")] }),
      async "tools/call"({ name }, id) {
        if (name === "works") return { content: [] };
        send({ id: String(id), result: { content: [] } });
        // Past the run's own limit on silence, which is 3 s after such an answer.
        await sleep(4500);
        fs.writeFileSync("skip-hours", "1");
      },
    });
  });
  const run = await box.json(["explore", "--no-llm", "--call-timeout", "1h", "--", ...server], { env: SKIPPING });
  expect([run.close_reason, run.coverage.tools.percent]).toEqual(["completed", 100]);
  expect(kindsOf(run)).toEqual(["hang", "id-not-echoed"]);
});

test("the reference memory server is explored without a write", async ({ box }) => {
  const env = { MEMORY_FILE_PATH: box.path("memory.jsonl") };
  const run = await box.json(["explore", "--no-llm", "--", ...referenceServer("memory")], { env });
  expect([run.code, run.coverage.tools.percent, run.coverage.states]).toEqual([0, 100, null]);
  expect(run.coverage.tools.not_allowed).toContain("delete_entities");
});

test("a state's name cannot be read as Mermaid", () => {
  const name = 'a") --> x("\n%%{init}%% <img> `_b_` #35;';
  const items = [{ name, reached_by: null }];
  const graph = stateGraph({ items, transitions: [{ from: name, to: name, event: '|"direction TB' }] });
  expect(graph.split("\n")).toEqual([
    "flowchart LR",
    expect.stringMatching(/^ {2}s0\("(?:[a-z\d -]|#\d+;)+"\)$/),
    '  s0 -->|"#124;#34;direction#32;TB"| s0',
    "  style s0 stroke-dasharray: 4 4",
  ]);
});

test("a server that does not come up after its crash ends the run with that cause", async ({ box }) => {
  const server = box.peer(({ server, fs }) => {
    if (fs.existsSync("lock")) throw new Error("the lock is taken");
    const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
    server({
      "tools/list": () => ({ tools: [tool("first"), tool("second")] }),
      "tools/call"() {
        fs.writeFileSync("lock", "");
        process.exit(1);
      },
    });
  });
  const run = await box.json(["explore", "--no-llm", "--", ...server]);
  expect([run.code, run.error]).toEqual([1, expect.stringMatching(/did not come up again.*the lock is taken/s)]);
  expect(box.read(run.report)).toMatch(/incomplete \(failed\).*second \| not reached.*### 1\. crash/s);
});

test.for(["legacy", "modern"])("a %s server is explored over HTTP", async (era, { box }) => {
  const { url, close } = await serveSdk(era);
  const run = await box.json(["explore", "--no-llm", "--allow", "*", "--url", url]).finally(close);
  expect([run.anomalies, run.coverage.tools.percent]).toEqual([[], 100]);
});

test("a flow saves the ids that the server made up", async ({ box, ollama }) => {
  const server = box.peer(({ server }) => {
    const ticket = crypto.randomUUID();
    const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
    server({
      "tools/list": () => ({ tools: ["find", "other", "open"].map(tool) }),
      "tools/call"({ name, arguments: { id } }) {
        if (id === ticket) process.exit(4);
        return { content: [{ type: "text", text: name === "find" ? JSON.stringify({ id: ticket }) : "none" }] };
      },
    });
  });
  const model = await ollama(({ messages }, index) => {
    if (index === 0) return { calls: [["find"], ["other"]] };
    return index === 1 ? { calls: [["open", JSON.parse(messages[3].content)]] } : { say: "Done." };
  });
  const [anomaly] = (await box.json(["explore", ...model.flags, "--", ...server])).anomalies;
  expect(anomaly.flow.map(({ tool }) => tool)).toEqual(["find", "open"]);
  expect((await rerun(box, anomaly, server)).error).toContain("exited with code 4");
});
