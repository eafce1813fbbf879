// Usage: npm run bench [-- TEXT]   runs the scenarios whose name holds TEXT.
import fs from "node:fs";
import os from "node:os";
import { measure, median, type Sample, type Scenario } from "./measure.ts";

const topics = fs.readdirSync(new URL("scenarios", import.meta.url)).map((file) => import(`./scenarios/${file}`));
const scenarios: Scenario[] = (await Promise.all(topics)).flatMap(({ SCENARIOS }) => SCENARIOS);

console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}\n`);
console.log("| Scenario | Tool | Median ms | Peak MB | Time against wiredbg |\n|---|---|--:|--:|--:|");

for (const scenario of scenarios.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
  const { name, contenders, runs = 3 } = scenario;
  const cleanUp = await scenario.prepare?.();
  const present = contenders.flatMap(({ name, command }) =>
    command ? { name, command, samples: [] as Sample[] } : [],
  );
  // Taking turns spreads any drift of the machine over all tools alike.
  for (let run = 0; run < runs; run++) {
    for (const { command, samples } of present) samples.push(await measure(command, scenario));
  }
  cleanUp?.();
  const times = present.map(({ samples }) => median(samples.map(({ ms }) => ms)));
  for (const [index, { name: tool, samples }] of present.entries()) {
    const [own = 1, ms = 0] = [times[0], times[index]];
    const peak = Math.max(...samples.map(({ peakMb }) => peakMb));
    console.log(
      `| ${index === 0 ? name : ""} | ${tool} | ${ms.toFixed(ms < 10 ? 3 : 0)} | ${Math.round(peak) || "-"} | ${(ms / own).toFixed(2)}x |`,
    );
  }
}
