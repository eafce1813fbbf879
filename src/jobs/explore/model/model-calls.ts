import { didYouMean } from "../../../base/nearest.ts";
import { clip } from "../../../base/wording.ts";
import { isObject, type JsonObject, parseJson } from "../../../json/value.ts";
import { callFailed, type Tool, textOfAnswer } from "../../../mcp/tools.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import type { Loss } from "../caller.ts";
import { describeCall } from "../evidence/sighting.ts";
import type { Harness } from "../harness.ts";

const MAX_DEPTH = 64;

const LOSSES: Record<Loss, string> = {
  "not allowed": "You may not call this tool.",
  barred: "This call has crashed or hung the server before, and was not made again.",
  crash: "The server crashed on this call, and was started again.",
  hang: "The server did not answer this call, and was started again.",
};

/** Some models give their arguments as text, or leave them out. */
export function argumentsOf(given: unknown): JsonObject | undefined {
  const value = typeof given === "string" ? parseJson(given || "{}")?.value : (given ?? {});
  return isObject(value) && nestsWithin(value, MAX_DEPTH) ? value : undefined;
}

/** A model that repeats itself can nest deeper than JSON.stringify goes. */
function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => nestsWithin(child, depth - 1));
}

/** Vets the calls that the model asks for, has the harness make them, and words what the model is told. */
export class ModelCalls {
  /** Each call that was answered, with the state in which it was made. */
  readonly tried = new Set<string>();
  latest?: string;

  constructor(
    private readonly harness: Harness,
    private readonly onRefusal: () => void,
  ) {}

  /** From the recording's list, which is masked. */
  offered(): Tool[] {
    return this.harness.evidence.tools.filter(this.harness.caller.isAllowed);
  }

  async carryOut(name: string, args: JsonObject | undefined): Promise<string> {
    const { harness } = this;
    const tools = new Map(this.offered().map((tool) => [tool.name, tool]));
    const tool = tools.get(name);
    if (!tool) return this.refuse(`You have no such tool.${didYouMean(clip(name, 200), tools.keys())}`);
    if (!args) return this.refuse("The arguments must be a JSON object.");
    const deliberate = harness.evidence.analysis.schemas.check(tool.inputSchema, args).fit === "no";
    const call = { tool: name, args: JSON.stringify(args), deliberate };
    // Written back, a mask would replace the secret that it stands for.
    if (holdsMask(call.args)) return this.refuse("A redacted value cannot be sent.");
    this.latest = describeCall({ tool: name, args: harness.evidence.mask(call.args) });
    // The app has moved on while the model was thinking.
    const before = await harness.look();
    const { answer } = await harness.act(call, "model");
    if (answer === "barred" || answer === "not allowed") return this.refuse(LOSSES[answer]);
    if (typeof answer === "string") return `Error: ${LOSSES[answer]}`;
    this.tried.add(JSON.stringify([before?.name, call]));
    const { shown } = answer;
    const said = textOfAnswer(shown) || "(no text)";
    return callFailed(shown) ? `Error: ${said}` : said;
  }

  private refuse(reason: string): string {
    this.onRefusal();
    return `Error: ${reason}`;
  }
}
