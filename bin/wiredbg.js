#!/usr/bin/env node
// A host may start this with another Node than the one that installed it.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`wiredbg: It needs Node 26 or later, and ${process.execPath} is ${process.versions.node}.`);
  process.exit(2);
}
require("../dist/wiredbg.cjs");
