// An ACP agent on the official SDK: `node acp-agent.mjs v1|v2|dual`. README.md lists its prompts and switches.
import { Readable, Writable } from "node:stream";
import { agentProtocolRouter, ndJsonStream } from "@agentclientprotocol/sdk/experimental/v2";
import { disconnectAll } from "./acp/mcp-clients.mjs";
import { createV1Agent } from "./acp/v1.mjs";
import { createV2Agent } from "./acp/v2.mjs";

const variants = {
  v1: createV1Agent,
  v2: createV2Agent,
  dual: () => agentProtocolRouter().withV1(createV1Agent()).withV2(createV2Agent()),
};

const create = variants[process.argv[2]];
if (!create) {
  console.error("usage: acp-agent.mjs v1|v2|dual");
  process.exit(2);
}

await create().connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin))).closed;
await disconnectAll();
process.exit(0);
