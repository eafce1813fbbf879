import type { RawJson } from "../../json/stringify.ts";
import type { WriterState } from "../../recording/writer-state.ts";
import type { Protocol } from "../handshake.ts";
import type { Side } from "../observer.ts";
import type { Cost, Tokens } from "./agent-work.ts";
import type { LastError } from "./last-error.ts";
import type { MethodFigures } from "./methods.ts";

export interface PendingRequest {
  method: string;
  id: RawJson;
  owed_by: Side;
  age_ms: number;
  line: number;
}

export interface OpenToolCall {
  id: string;
  title: string | null;
  status: string;
  age_ms: number;
  line: number;
}

export interface StatusReport {
  state: "running" | "idle" | "stalled" | "closed" | "aborted";
  /** Null once the recording is closed. */
  writer: WriterState | null;
  close_reason: string | null;
  agent_id: string | null;
  protocol: Protocol | null;
  protocol_version: number | string | null;
  agent_name: string | null;
  agent_version: string | null;
  duration_ms: number;
  idle_ms: number;
  /** The latest ACP turn. */
  turn: { number: number; running: boolean; stop_reason: string | null; line: number } | null;
  /** The oldest first. In a run that is over, those that were never answered. */
  pending: PendingRequest[];
  pending_count: number;
  open_tool_calls: OpenToolCall[];
  last_error: LastError | null;
  tokens: Tokens | null;
  context: { used: number; size: number } | null;
  cost: Cost | null;
  methods: Record<string, MethodFigures>;
}
