import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import * as fc from "fast-check";
import { expect } from "vitest";
import { readBack, SEED, streamOf } from "../support/recordings.ts";
import { isAlive, NODE, sdkServer, test, until, WIREDBG } from "../support/sandbox.ts";

const RECORD = ["record", "--file", "run.jsonl", "--"];
const CAT = [NODE, "-e", "process.stdin.pipe(process.stdout)"];
const OPEN = { input: null };
const ONE_REQUEST = { input: '{"id":1,"method":"m"}\n' };
const shell = (script) => ["/bin/sh", "-c", script];
const metaOf = (box, name) => box.entries("run.jsonl").findLast(({ event }) => event === name)?.meta;
const startRaw = (box, args) => spawn(NODE, [WIREDBG, ...args], { cwd: box.dir, env: box.env });

/** Prints its pid, and takes no notice of EOF. */
const stayer = (box) => box.peer(({ write, stayAlive }) => write(`${process.pid}\n`) && stayAlive());

test("any bytes pass through unchanged in both directions, and the recording rebuilds them", async ({ box }) => {
  const odd = ['{"id":12345678901234567890, "a":1,"a":2}\r\n', "\ufeff{}\n", "\n", "[1]\n", "é😀", "\n"];
  const piece = fc.oneof(fc.constantFrom(...odd), fc.uint8Array());
  const bytes = Buffer.concat((await fc.sample(piece, { ...SEED, numRuns: 20_000 })).map((part) => Buffer.from(part)));
  const child = startRaw(box, ["record", "--no-redact", ...RECORD.slice(1), ...CAT]);
  child.stdin.end(bytes);
  const [stdout, stderr] = await Promise.all([buffer(child.stdout), buffer(child.stderr), once(child, "close")]);
  expect([stdout.equals(bytes), stderr.length]).toEqual([true, 0]);
  const { entries } = await readBack(box.path("run.jsonl"));
  expect(["sent", "received"].map((direction) => streamOf(entries, direction).equals(bytes))).toEqual([true, true]);
});

test("an unfinished line passes at once, and a secret is masked in the file only", async ({ box }) => {
  const { child, output, done } = box.start([...RECORD, ...CAT], { ...OPEN, env: { MY_API_KEY: "made-up-4f9a7c21" } });
  child.stdin.write("Password? ");
  await until(() => output.stdout === "Password? ");
  child.stdin.end("made-up-4f9a7c21\n");
  expect(await done).toEqual({ code: 0, stdout: "Password? made-up-4f9a7c21\n", stderr: "" });
  expect(box.read("run.jsonl")).toContain("Password? [redacted:MY_API_KEY]");
  expect(box.read("run.jsonl")).not.toContain("4f9a7c21");
});

test("a wrapper can use /dev/stdin, /dev/stdout and /dev/stderr, and its exit code passes", async ({ box }) => {
  const script = "read line </dev/stdin; echo got $line >/dev/stdout; echo log >/dev/stderr; exit 7";
  expect(await box.run([...RECORD, ...shell(script)], { input: "x\n" })).toEqual({
    code: 7,
    stdout: "got x\n",
    stderr: "log\n",
  });
  expect(box.entries("run.jsonl").find(({ direction }) => direction === "stderr").line).toBe("log");
  expect(metaOf(box, "close")).toMatchObject({ exit_code: 7, reason: "completed" });
});

test("the same wrapper works under probe", async ({ box }) => {
  const script = `set -e; echo starting >/dev/stderr; exec ${sdkServer("legacy").join(" ")}`;
  expect((await box.json(["probe", "--protocol", "mcp", "--", ...shell(script)])).status).toBe("ok");
});

test("the end of the child's stdout passes while the child lives", async ({ box }) => {
  const { child, done } = box.start([...RECORD, ...shell("echo last; exec >&-; read _; exit 3")], OPEN);
  await once(child.stdout, "end");
  child.stdin.end("\n");
  expect(await done).toMatchObject({ code: 3, stdout: "last\n" });
});

test.for(["SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1"])(
  "%s reaches the child, which may survive it",
  async (signal, { box }) => {
    const peer = box.peer(({ write }, name) => {
      let seen = 0;
      process.on(name, () => (++seen < 2 ? write("caught\n") : process.exit(5)));
      process.stdin.resume();
      write("ready\n");
    }, signal);
    const { child, output, done } = box.start([...RECORD, ...peer], OPEN);
    for (const awaited of ["ready", "caught"]) {
      await until(() => output.stdout.includes(awaited));
      child.kill(signal);
    }
    expect(await done).toEqual({ code: 5, stdout: "ready\ncaught\n", stderr: "" });
    expect(metaOf(box, "exit").ended_by).toBe("host_signal");
  },
);

test.for(["SIGTERM", "SIGKILL", "SIGPIPE"])("a child's death by %s is wiredbg's too", async (signal, { box }) => {
  const { child, done } = box.start([...RECORD, ...shell(`echo bye; kill -s ${signal.slice(3)} $$`)], OPEN);
  expect([(await done).stdout, child.signalCode, metaOf(box, "close").signal]).toEqual(["bye\n", signal, signal]);
});

test("a signal that kills a wrapper reaches the peer behind it", async ({ box }) => {
  const { child, output, done } = box.start([...RECORD, ...shell('"$@"; :'), "sh", ...stayer(box)], OPEN);
  await until(() => output.stdout !== "");
  child.kill("SIGTERM");
  await done;
  await until(() => !isAlive(Number(output.stdout)));
  expect(child.signalCode).toBe("SIGTERM");
});

test("a child is ended when its host dies, also behind a launcher", async ({ box }) => {
  const command = [NODE, WIREDBG, ...RECORD, ...stayer(box)];
  const host = box.peer(({ spawn }, args) => {
    const launcher = spawn("/bin/sh", ["-c", '"$@" | /bin/cat', "sh", ...args]);
    launcher.stdout.pipe(process.stdout);
  }, command);
  const running = spawn(host[0], host.slice(1), { cwd: box.dir, env: box.env });
  const pid = Number((await once(running.stdout, "data"))[0]);
  running.kill("SIGKILL");
  await until(() => box.read("run.jsonl").includes('"close"'));
  expect([isAlive(pid), metaOf(box, "exit").ended_by]).toEqual([false, "sigterm"]);
});

test("also when another child of the dead host holds its stdin open", async ({ box }) => {
  const command = [NODE, WIREDBG, ...RECORD, ...stayer(box)];
  const host = box.peer(({ spawn }, [program, ...args]) => {
    const recorder = spawn(program, args);
    const holder = spawn("/bin/sleep", ["600"], { stdio: ["ignore", recorder.stdin, "ignore"] });
    recorder.stdout.once("data", (pid) => console.log(Number(pid), holder.pid));
  }, command);
  const running = spawn(host[0], host.slice(1), { cwd: box.dir, env: box.env });
  const [pid, holder] = String((await once(running.stdout, "data"))[0])
    .split(" ")
    .map(Number);
  running.kill("SIGKILL");
  await until(() => box.read("run.jsonl").includes('"close"'));
  process.kill(holder);
  expect([isAlive(pid), metaOf(box, "host_gone")]).toEqual([false, {}]);
});

test("a child is ended when a living host closes its streams, but not while the host still listens", async ({
  box,
}) => {
  const { child, output } = box.start([...RECORD, ...stayer(box)], ONE_REQUEST);
  await until(() => output.stdout !== "");
  await delay(1200);
  expect(box.read("run.jsonl")).not.toContain("host_gone");
  child.stdout.destroy();
  await once(child, "exit");
  expect([isAlive(Number(output.stdout)), metaOf(box, "host_gone")]).toEqual([false, {}]);
});

test("after EOF, a silent child is ended if it owes nothing, and awaited if it owes an answer", async ({ box }) => {
  const owing = box.start(["record", "--file", "owing.jsonl", "--", ...stayer(box)], ONE_REQUEST);
  await until(() => owing.output.stdout !== "");
  const { stderr } = await box.run(
    [...RECORD, ...shell(`read _; echo '{"id":1,"result":0}'; exec /bin/sleep 600`)],
    ONE_REQUEST,
  );
  const awaited = !box.read("owing.jsonl").includes("host_gone");
  owing.child.kill();
  await owing.done;
  expect([awaited, metaOf(box, "exit").ended_by, stderr]).toEqual([
    true,
    "sigterm",
    expect.stringContaining("was ended"),
  ]);
});

test("what the child leaves running is reported, and stays", async ({ box }) => {
  const { code, stdout, stderr } = await box.run([...RECORD, ...shell("/bin/sleep 30 & echo $!")]);
  const pid = Number(stdout);
  const alive = isAlive(pid);
  process.kill(pid);
  expect([code, alive]).toEqual([0, true]);
  expect(stderr).toContain(`left 1 descendant running: ${pid} (/bin/sleep 30)`);
  expect(metaOf(box, "exit")).toMatchObject({ survivors: [{ pid }], survivors_kept: true });
});

test.for([1, 3000, 40_000])(
  "after SIGKILL at line %i, the file has all that either side saw",
  async (moment, { box }) => {
    const peer = box.peer(({ fs, stayAlive }) => {
      fs.writeFileSync("pid", String(process.pid));
      process.stdin.on("data", (chunk) => fs.appendFileSync("heard", chunk)).pipe(process.stdout);
      process.stdout.on("error", stayAlive);
      stayAlive();
    });
    const { child, output, done } = box.start([...RECORD, ...peer], OPEN);
    child.stdin.on("error", () => {});
    child.stdin.write(Array.from({ length: 200_000 }, (_, id) => `{"id":${id},"method":"m"}\n`).join(""));
    child.stdout.on("data", () => output.stdout.includes(`{"id":${moment},`) && child.kill("SIGKILL"));
    const { stdout } = await done;
    await until(() => !isAlive(Number(box.read("pid"))));
    const { entries } = await readBack(box.path("run.jsonl"));
    for (const [direction, seen] of [
      ["received", stdout],
      ["sent", box.read("heard")],
    ]) {
      const complete = seen.slice(0, seen.lastIndexOf("\n") + 1);
      expect(complete.length).toBeGreaterThan(moment);
      expect(streamOf(entries, direction).toString().startsWith(complete)).toBe(true);
    }
  },
);

test("a host that does not read holds the child back, and then gets everything", async ({ box }) => {
  const peer = box.peer(({ fs }) => {
    for (let block = 0; block < 200; block++) fs.writeSync(1, `{"text":"${"x".repeat(1000)}"}\n`.repeat(100));
  });
  const child = startRaw(box, [...RECORD, ...peer]);
  await once(child.stdout, "readable");
  await delay(500);
  expect(fs.statSync(box.path("run.jsonl")).size).toBeLessThan(2_000_000);
  const [stdout] = await Promise.all([buffer(child.stdout), once(child, "close")]);
  expect([stdout.length, box.entries("run.jsonl").filter(({ frame }) => frame).length]).toEqual([
    1012 * 20_000,
    20_000,
  ]);
});

const UNWRITABLE = [["--out", "/dev/null/folder"], ...(fs.existsSync("/dev/full") ? [["--file", "/dev/full"]] : [])];

test.for(UNWRITABLE)("with %s %s traffic goes on, and stderr says so once", async (flags, { box }) => {
  const { code, stdout, stderr } = await box.run(["record", ...flags, "--", ...CAT], { input: "{}\n".repeat(50_000) });
  expect([code, stdout.length]).toEqual([0, 150_000]);
  expect(stderr).toMatch(/^wiredbg: Cannot write .*Traffic goes on, unrecorded\.\n$/);
});

test("a command that cannot start says why on stderr", async ({ box }) => {
  const { code, stdout, stderr } = await box.run([...RECORD, "nod"]);
  expect([code, stdout]).toEqual([127, ""]);
  expect(stderr).toContain('Command not found: "nod". Similar: node.');
});

test("it records to the state folder, where status finds it while it runs", async ({ box }) => {
  const { child, output, done } = box.start(["record", "demo-mcp"], OPEN);
  child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await until(() => output.stdout !== "");
  const status = await box.run(["status", "--json"]);
  child.stdin.end();
  await done;
  expect(status.stderr).toContain(box.path("home/.local/state/wiredbg/recordings/demo-mcp-record-"));
  expect(JSON.parse(status.stdout).state).toBe("idle");
});

test("a host's entry may wrap a command, but not lead back to itself", async ({ box }) => {
  const entry = (...args) => ({ command: NODE, args: [WIREDBG, "record", ...args] });
  const script = box.write("loop.sh", `#!/bin/sh\nexec node ${WIREDBG} record indirect\n`, 0o755);
  const mcpServers = {
    fine: entry("--", ...sdkServer("legacy")),
    direct: entry("direct"),
    indirect: { command: script },
  };
  box.write(".mcp.json", { mcpServers });
  expect((await box.json(["probe", "fine"])).status).toBe("ok");
  for (const name of ["direct", "indirect"]) {
    expect(await box.run(["record", name])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("itself"),
    });
  }
});
