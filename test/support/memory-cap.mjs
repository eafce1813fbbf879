// Preloaded into a run. V8's heap limit does not count buffers, so the peak of the whole process is held to the cap too.
const capMb = Number(new URL(import.meta.url).searchParams.get("mb"));

process.on("exit", () => {
  const peakMb = Math.round(process.resourceUsage().maxRSS / 1024);
  if (peakMb <= capMb) return;
  process.stderr.write(`The run peaked at ${peakMb} MB, over its cap of ${capMb} MB.\n`);
  process.exitCode = 99;
});
