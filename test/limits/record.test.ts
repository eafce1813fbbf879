// What `record` keeps in memory of all that passes.
import { expect, test } from "vitest";
import { Debts } from "../../src/jobs/record/debts.ts";
import { Sessions } from "../../src/jobs/record-http/sessions.ts";

test("past 100,000 open requests, the child is taken to owe an answer for good", () => {
  const owedAfter = (count) => {
    const debts = new Debts();
    const ids = Array.from({ length: count }, (_, id) => id);
    debts.see(ids.map((id) => ({ direction: "sent", json: { value: { id, method: "m" } } })));
    debts.see(ids.map((id) => ({ direction: "received", json: { value: { id, result: 0 } } })));
    return debts.owed;
  };
  expect([owedAfter(100_000), owedAfter(100_001)]).toEqual([false, true]);
});

test("past 10,000 HTTP sessions, the one that has been silent longest is let go", () => {
  const closed = [];
  const sessions = new Sessions({ meta: (_event, _fields, conn) => closed.push(conn) });
  const url = new URL("http://127.0.0.1/mcp");
  const connOf = (id) => sessions.trafficFor({ method: "POST", url, headers: { "mcp-session-id": `s${id}` } }).conn;
  for (let id = 1; id <= 10_000; id++) connOf(id);
  expect([connOf(1), connOf(10_001), closed]).toEqual([1, 10_001, [2]]);
  expect([connOf(1), connOf(2)]).toEqual([1, 10_002]);
});
