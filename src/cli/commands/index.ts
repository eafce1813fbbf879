import type { CommandSpec } from "../command.ts";
import { CHECK } from "./check.ts";
import { DIFF } from "./diff.ts";
import { EXPLORE } from "./explore.ts";
import { LINT } from "./lint.ts";
import { LIST } from "./list.ts";
import { MATRIX } from "./matrix.ts";
import { MCP_PROBE } from "./mcp-probe.ts";
import { MCP_TEST } from "./mcp-test.ts";
import { PROBE } from "./probe.ts";
import { PROMPT } from "./prompt.ts";
import { PRUNE } from "./prune.ts";
import { RECORD } from "./record.ts";
import { REPLAY } from "./replay.ts";
import { REPORT } from "./report.ts";
import { SEND } from "./send.ts";
import { SERVE } from "./serve.ts";
import { SESSION_LOAD } from "./session-load.ts";
import { SHOW } from "./show.ts";
import { STATUS } from "./status.ts";
import { TO_FLOW } from "./to-flow.ts";

/** The commands, under their headings in `--help`. */
export const COMMAND_GROUPS: Record<string, CommandSpec[]> = {
  "Talk to a peer:": [LIST, PROBE, PROMPT, SESSION_LOAD, MCP_PROBE, MATRIX, MCP_TEST, SEND, CHECK, EXPLORE],
  "Stand in the path:": [RECORD, REPLAY, SERVE],
  "Read recordings:": [SHOW, STATUS, LINT, DIFF, TO_FLOW, REPORT, PRUNE],
};
