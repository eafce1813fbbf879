// The stdio sentinel as an agent starts it: a pipe to the wiredbg process that waits for the news.
import net from "node:net";

const [port, key] = process.argv.slice(2);
const socket = net.connect(Number(port), "127.0.0.1");
socket.write(`${JSON.stringify({ jsonrpc: "2.0", method: key })}\n`);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("error", () => {
  process.exitCode = 1;
});
socket.on("close", () => process.stdin.destroy());
