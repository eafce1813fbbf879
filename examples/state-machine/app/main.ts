// The desk pet, in a terminal: `node examples/state-machine/app/main.ts [port]`.
import { parseBugs } from "../bugs.ts";
import { startApp } from "./server.ts";
import type { State } from "./states.ts";

const FACES: Record<State, string> = {
  idle: "=^.^=",
  walking: "=^.^= ~~",
  grooming: "=^-^=9",
  sleeping: "=-.-= zZ",
  focusing: "=o.o=",
  celebrating: "\\=^o^=/",
  playing: "=^.^= o",
  waiting: "=^.^= ?",
};

const start = async () =>
  startApp({ port: Number(process.argv[2] ?? 1420), bugs: parseBugs(process.env.SUDO_MEOW_BUGS) });
const { pet, url } = await start().catch((error: Error) => {
  console.error(`The app cannot start: ${error.message}`);
  process.exit(2);
});
console.log(`The debug API is at ${url}/__debug/state`);
if (process.stdout.isTTY) {
  setInterval(() => {
    const { state, remainingSeconds } = pet.snapshot();
    process.stdout.write(`\r\x1b[K${FACES[state].padEnd(10)} ${state} ${remainingSeconds ?? ""}`);
  }, 250);
}
