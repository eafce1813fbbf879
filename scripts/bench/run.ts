// Usage: npm run bench [-- TEXT]   runs the scenarios whose name holds TEXT.
import os from "node:os";
import { measure, type Sample } from "./measure.ts";
import { SCENARIOS } from "./scenarios.ts";

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}\n`);
console.log("| Scenario | Tool | Median ms | Peak MB | Time against wiredbg |\n|---|---|--:|--:|--:|");

for (const { name, contenders, runs = 3, files } of SCENARIOS.filter(({ name }) =>
  name.includes(process.argv[2] ?? ""),
)) {
  const present = contenders.flatMap(({ name, command }) =>
    command ? { name, command, samples: [] as Sample[] } : [],
  );
  // Taking turns spreads any drift of the machine over all tools alike.
  for (let run = 0; run < runs; run++) {
    for (const { command, samples } of present) samples.push(await measure(command, files));
  }
  const times = present.map(({ samples }) => median(samples.map(({ ms }) => ms)));
  for (const [index, { name: tool, samples }] of present.entries()) {
    const [own = 1, ms = 0] = [times[0], times[index]];
    const peak = Math.max(...samples.map(({ peakMb }) => peakMb));
    console.log(
      `| ${index === 0 ? name : ""} | ${tool} | ${ms.toFixed(0)} | ${peak.toFixed(0)} | ${(ms / own).toFixed(2)}x |`,
    );
  }
}
