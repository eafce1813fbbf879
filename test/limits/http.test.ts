import { expect } from "vitest";
import { event, JSON_BODY, SSE, test } from "../http/servers.ts";

/** Writes what `next` gives for as long as the client reads. */
const flood = (headers, next) => (response) => {
  const write = () => {
    while (response.write(next()));
  };
  response.writeHead(200, headers).on("drain", write);
  write();
};
const repeating = (text) => () => Buffer.alloc(text.length * 2 ** 16, text);
let id = 0;

test.for([
  ["an endless body", flood(JSON_BODY, repeating(" ")), "longer than 64 MiB"],
  ["an endless event of short lines", flood(SSE, repeating("data: a\n")), "longer than 64 MiB"],
  ["endless redirects", (response) => response.writeHead(307, { location: `/${++id}` }).end(), "redirected by 307"],
  ["huge headers", (response) => response.writeHead(200, { big: "x".repeat(300_000) }).end(), "limit of 256 KiB"],
  ["endless requests", flood(SSE, () => event({ jsonrpc: "2.0", id: ++id, method: "ping" })), "limit of 500"],
])("%s fails the request", async ([, fault, said], { box, web }) => {
  const neverTakesAnswers = (_response, { message, usual }) => message.method && usual();
  const { url } = await web.scripted({ "tools/list": fault, POST: neverTakesAnswers });
  const { code, stdout } = await box.run(["probe", "--json", "--file", "/dev/null", "--url", url], { capMb: 350 });
  expect([code, JSON.parse(stdout).error]).toEqual([1, expect.stringContaining(said)]);
});
