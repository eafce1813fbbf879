import { expect } from "vitest";
import {
  agentRun,
  chunk,
  entry,
  event,
  FAILED_TOOL,
  received,
  said,
  sent,
  serverRun,
  stderr,
  toolCall,
  update,
} from "../support/written-runs.ts";
import { press, shownLines, test, textOf } from "./page.ts";

const stray = (raw) => entry({ direction: "received", raw });
const RUN = agentRun([
  chunk("Hel"),
  chunk("lo, "),
  chunk("world"),
  stray("Welcome!"),
  stderr("a log line"),
  ...FAILED_TOOL,
]);
const SELECTED = '.row[aria-selected="true"]';
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("the top names the peer and the outcome, and a finding jumps to its line through any filter", async ({ open }) => {
  const page = await open(RUN);
  await textOf(page, "header").toMatch(/written\s+1\.2\.3\s+completed, 1 error.*ACP 1/s);
  await press(page, "Events");
  await page.getByRole("tab", { name: "Conversation" }).click();
  await page.locator(".findings").getByRole("link", { name: "line 10" }).click();
  await textOf(page, SELECTED).toMatch(/^10.*stdout-text.*Welcome!/s);
  await textOf(page, ".detail .bytes").toBe("Welcome!");
});

test("a request shares its row with its response, chunks are folded, and bars are to scale", async ({ open }) => {
  const page = await open(RUN);
  await shownLines(page).toEqual([1, 2, 4, 6, 7, 10, 11, 12, 13, 15, 17]);
  await textOf(page, ".row:has-text('session/prompt')").toMatch(/Say hello\s+end_turn\s+ok\s+100 ms/);
  await textOf(page, ".row.text").toMatch(/Hello, world\s+×3/);
  const [first, , prompt] = await page
    .locator(".request .bar")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
  expect(prompt / first).toBeCloseTo(10, 0);
});

test("filters and search", async ({ open }) => {
  const page = await open(RUN);
  await press(page, "Errors");
  await shownLines(page).toEqual([10, 15]);
  await press(page, "Requests");
  await press(page, "← Received");
  await shownLines(page).toEqual([13]);
  await press(page, "All");
  await page.getByRole("searchbox").fill("hello, W");
  await shownLines(page).toEqual([7]);
  // This is in a frame, and in no row's summary.
  await page.getByRole("searchbox").fill("make test");
  await shownLines(page).toEqual([12]);
  await textOf(page, ".count").toBe("1 of 11 rows");
});

test("the keyboard reaches rows, frames, errors, search and tabs", async ({ open }) => {
  const page = await open(RUN);
  const hashAfter = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return page.evaluate(() => location.hash);
  };
  expect(await hashAfter("ArrowDown", "j")).toBe("#L2");
  expect(await hashAfter("ArrowRight")).toBe("#L3");
  expect(await hashAfter("e", "e")).toBe("#L15");
  expect(await hashAfter("End", "k", "Home")).toBe("#L1");
  expect(await hashAfter("/", "l", "o", "g", "Space", "l", "Enter")).toBe("#L11");
  await hashAfter("Escape");
  expect(await page.locator(".detail").isVisible()).toBe(false);
  await hashAfter("2");
  await textOf(page, '[role="tab"][aria-selected="true"]').toBe("Conversation");
});

test("a link opens a frame, whose tree, bytes and copy are exact, and whose image shows", async ({ open }) => {
  const image = JSON.stringify({ type: "image", mimeType: "image/png", data: PIXEL });
  const exact = `{"jsonrpc":"2.0", "id":3,"result":{"z":9007199254740993,"z":1.0,"s":"\\u00e9","content":[${image}]}}`;
  const page = await open(serverRun([toolCall(3, {}, {})[0], received(exact)]), "#L8");
  await textOf(page, ".detail .number").toBe("3\n9007199254740993\n1.0");
  await expect.poll(() => page.locator(".detail img").evaluate((img) => img.naturalWidth)).toBe(1);
  await press(page, "Bytes");
  await textOf(page, ".detail .bytes").toBe(exact);
  await press(page, "Copy");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(exact);
  await press(page, "Request");
  await textOf(page, ".detail .bytes").toContain('"method":"tools/call"');
});

test("the other tabs: conversation, what is advertised, methods", async ({ open }) => {
  const agent = await open(RUN, "#conversation");
  await textOf(agent, ".conversation").toMatch(
    /Say hello.*Hello, world.*Run tests.*permission: allow_once\s+failed.*make test.*2 tests failed.*end_turn/s,
  );
  await agent.getByRole("tab", { name: "Advertised" }).click();
  await textOf(agent, ".chip.current").toMatch(/^ask/);
  await agent.getByRole("tab", { name: "Methods" }).click();
  await textOf(agent, ".methods").toMatch(/session\/prompt\s+1\s+100 ms/);

  const schema =
    '{"type":"object","properties":{"n":{"type":"integer","description":"How many","maximum":9223372036854775807}}}';
  const server = await open(
    serverRun([], `[{"name":"echo","annotations":{"readOnlyHint":true},"inputSchema":${schema}}]`),
    "#advertised",
  );
  await server.getByText("read-only").click();
  await textOf(server, ".card").toMatch(/n\?\s+integer\s+How many.*9223372036854775807/s);
  await textOf(server, '[role="tab"]').toBe("Timeline\nAdvertised\nMethods");
});

test("it follows the system's theme, can be switched, and fits a phone", async ({ open }) => {
  const page = await open(RUN);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await press(page, "Light or dark");
  expect(await background()).toBe(light);
  await page.setViewportSize({ width: 360, height: 700 });
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

test("what a peer wrote stays text, in every place", async ({ open }) => {
  const evil = `</script><!--<script>alert(1)</script><img src=x.png onerror=alert(2)><svg onload=alert(3)><a href="javascript:alert(4)">a</a>`;
  const svg = {
    type: "image",
    mimeType: "image/svg+xml",
    data: btoa('<svg xmlns="http://www.w3.org/2000/svg" onload="alert(5)"/>'),
  };
  const steps = [
    chunk(evil),
    stderr(evil),
    stray(evil),
    event(evil, { [evil]: evil }),
    sent({ id: evil, method: evil, params: { [evil]: evil } }),
    received({ id: evil, error: { code: 1, message: evil } }),
    update({
      sessionUpdate: "tool_call",
      toolCallId: evil,
      title: evil,
      kind: evil,
      status: evil,
      rawInput: evil,
      content: [svg],
    }),
  ];
  const tools = JSON.stringify([
    { name: evil, description: evil, inputSchema: { properties: { [evil]: { type: evil } } } },
  ]);
  const summary = {
    agents: [
      {
        agent_id: evil,
        status: evil,
        error: evil,
        protocol: evil,
        protocol_version: evil,
        capabilities: { [evil]: true },
      },
    ],
  };
  const foreign = () =>
    document.querySelectorAll(".app :is(script, img, svg, iframe, [onerror], a:not([href^='#']))").length;
  for (const input of [agentRun(steps, { name: evil, command: [evil] }), serverRun([], tools), summary]) {
    const page = await open(input);
    for (const _row of await page.locator(".window .row").all()) {
      await page.keyboard.press("ArrowDown");
      expect(await page.evaluate(foreign)).toBe(0);
    }
    for (const tab of await page.getByRole("tab").all()) await tab.click();
    await page.locator("details").evaluateAll((all) => all.map((details) => details.setAttribute("open", "")));
    await expect.poll(() => page.locator(".app").textContent()).toContain(evil);
    expect(await page.evaluate(foreign)).toBe(0);
  }
});

test("the shards of a matrix make one grid", async ({ open }) => {
  const row = (agent_id, capabilities) => ({
    agent_id,
    status: "ok",
    protocol: "mcp",
    protocol_version: "2025-11-25",
    duration_ms: 1500,
    capabilities,
    tools: ["t1", "t2"],
  });
  const page = await open([
    {
      shard: "1/2",
      agents: [row("beta", { tools: {} }), { agent_id: "broken", status: "timeout", error: "It said nothing." }],
    },
    { shard: "2/2", agents: [row("alpha", { tools: { listChanged: true }, logging: {} })] },
  ]);
  await textOf(page, "header").toMatch(/3 targets\s+1 failed/);
  await textOf(page, ".matrix").toMatch(
    /logging\s+tools\s+tools\.listChanged\s+alpha\s+ok.*1\.5 s\s+0\s+2\s+✓\s+✓\s+✓\s+beta.*2\s+·\s+✓\s+·.*broken\s+timeout.*It said nothing/s,
  );
  await press(page, "alpha");
  await textOf(page, ".more-row:visible").toContain("tools: t1, t2");
});

test("a large recording builds only the rows in view, and says what was cut", async ({ open }) => {
  const calls = Array.from({ length: 65_000 }, (_, index) => toolCall(index + 3, {}, said(`answer ${index}.`))).flat();
  const page = await open(serverRun(calls));
  await textOf(page, "header .note").toMatch(/holds 120,00\d of the recording's 130,007 entries/);
  await page.locator(".list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await shownLines(page).toContain(130_007);
  expect(await page.locator(".row").count()).toBeLessThan(60);
  await page.goto(`${page.url().split("#")[0]}#L115000`);
  await textOf(page, SELECTED).toMatch(/Lines 110,001 to [\d,]+ are left out/);
  await textOf(page, ".detail").toContain("wiredbg show --line 115000");
  await page.getByRole("searchbox").fill("answer 50000.");
  await shownLines(page).toEqual([100_007]);
});

test("a huge, wide or deep frame is shown a part at a time", async ({ open }) => {
  const deep = `{"jsonrpc":"2.0","method":"x","params":${"[".repeat(490)}${"]".repeat(490)}}`;
  const page = await open(
    serverRun([...toolCall(3, { wide: Array(50_000).fill(1) }, said("word ".repeat(1e6))), received(deep)]),
  );
  for (const line of [7, 8, 9]) {
    await page.goto(`${page.url().split("#")[0]}#L${line}`);
    await textOf(page, ".detail .title a").toBe(`line ${line}`);
    expect((await page.locator(".detail").innerText()).length).toBeLessThan(10_000);
  }
});
