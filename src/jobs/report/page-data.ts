// What a report's page is given. The browser's code is checked against this, so it imports nothing of Node's.
import type { Utterance } from "../../analysis/timeline/utterance.ts";

/** Rows and frames are embedded in blocks of this many. */
export const BLOCK_SIZE = 1000;

export const blockOf = (line: number): number => Math.floor(line / BLOCK_SIZE);

export type Tone = "good" | "bad" | "warn" | "plain";

export interface PageFinding {
  rule: string;
  severity: "error" | "warning" | "info";
  side: string;
  line: number;
  count: number;
  message: string;
  hint: string;
}

/** A request with its response, a run of chunks, any other entry, or a gap where entries were cut. */
export interface PageRow {
  kind: "request" | "response" | "notification" | "text" | "raw" | "stderr" | "meta" | "gap";
  line: number;
  t: number;
  direction: "sent" | "received" | "stderr" | "meta";
  conn?: number;
  name: string;
  subject?: string;
  id?: string;
  text: string;
  outcome?: "ok" | "error" | "refused" | "stray";
  /** How long the response took, or the run of chunks lasted. */
  ms?: number;
  response_line?: number;
  answer?: string;
  chunks?: number;
  last_line?: number;
  /** Shown only when asked for. */
  routine?: true;
  /** Places in the page's `findings`. */
  findings?: number[];
}

export interface PageFrame {
  /** The line as it crossed the wire; of an event, its fields. */
  text: string;
  /** Where in `text` its JSON starts. Absent if it has none, or is cut. */
  json_at?: number;
  /** The exact bytes, where they are not UTF-8. */
  base64?: string;
  /** Whatever makes it differ from the bytes of one plain line. */
  notes?: string[];
}

export type LineFrame = [line: number, frame: PageFrame];

export interface AdvertisedItem {
  name: string;
  description?: string;
  badges?: string[];
  current?: boolean;
  /** As JSON text. */
  source?: string;
}

export interface AdvertisedSection {
  title: string;
  items: AdvertisedItem[];
}

export interface MethodTimes {
  method: string;
  count: number;
  p50_ms: number | null;
  p95_ms: number | null;
  max_ms: number | null;
}

export interface PageHeading {
  title: string;
  subtitle: string;
  outcome: { text: string; tone: Tone };
  facts: [label: string, value: string][];
  /** What the reader should know of the report itself, such as a cut. */
  notes: string[];
}

export interface RunPage extends PageHeading {
  kind: "run";
  command: string;
  findings: PageFinding[];
  rows: PageRow[];
  /** As JSON text. */
  capabilities?: string;
  advertised: AdvertisedSection[];
  conversation: Utterance[];
  methods: MethodTimes[];
}

export interface MatrixTarget {
  id: string;
  status: string;
  tone: Tone;
  /** Empty where no handshake said. */
  protocol: string;
  protocol_version: string;
  version: string;
  duration_ms: number;
  error: string;
  /** Dotted paths. Absent where no handshake said. */
  capabilities?: string[];
  lists: Record<string, string[] | number>;
  findings: PageFinding[];
}

export interface MatrixPage extends PageHeading {
  kind: "matrix";
  targets: MatrixTarget[];
}

export type Page = RunPage | MatrixPage;
