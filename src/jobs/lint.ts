import fs from "node:fs";
import { Analysis } from "../analysis/analysis.ts";
import { TOO_MANY_OPEN } from "../analysis/exchanges.ts";
import type { Finding } from "../analysis/findings.ts";
import type { RuleText } from "../analysis/rule.ts";
import { RULES } from "../analysis/rules/index.ts";
import { UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { recordingsIn } from "../recording/folders.ts";
import { peekRecording } from "../recording/reading/peek.ts";
import type { RunSink } from "../session/options.ts";
import { analyseWhole, chooseRecording, type ReadOptions } from "./read-input.ts";

export interface LintOptions extends ReadOptions {
  /** Recordings and folders of them. With none, the newest recording. */
  files?: string[];
  /** The ids of rules to leave out. */
  ignore?: string[];
  /** A warning fails too. */
  strict?: boolean;
}

export interface LintResult {
  ok: boolean;
  /** File by file, and in each the most important first. */
  findings: (Finding & { file: string })[];
  /** `error` says why a file could not be read. */
  files: { file: string; ok: boolean; entries: number; error: string | null }[];
}

export function explainRule(id: string): RuleText {
  const rule = RULES.find((candidate) => candidate.id === id);
  if (!rule) {
    const near = didYouMean(
      id,
      RULES.map((candidate) => candidate.id),
    );
    throw new UsageError(`There is no rule "${id}".${near} \`wiredbg lint --rules\` lists them.`);
  }
  const { severity, summary, hint, spec } = rule;
  return { id, severity, summary, hint, spec };
}

export function listRules(): RuleText[] {
  return RULES.map(({ id }) => explainRule(id));
}

export function fails({ severity }: Finding, strict = false): boolean {
  return severity === "error" || (strict && severity === "warning");
}

export async function lint(options: LintOptions, sink: RunSink, signal?: AbortSignal): Promise<LintResult> {
  const ignored = new Set(options.ignore?.map((id) => explainRule(id).id));
  const rules = RULES.filter(({ id }) => !ignored.has(id));
  const named = options.files?.length ? options.files : [chooseRecording(undefined, options, sink)];
  const files = new Set(named.flatMap((name) => recordingsAt(name, sink)));
  const result: LintResult = { ok: true, findings: [], files: [] };
  for (const file of files) {
    const analysis = new Analysis(rules);
    const outcome = { file, ok: false, entries: 0, error: null as string | null };
    try {
      await analyseWhole(file, { redact: options.redact, signal }, sink, {
        add(entry) {
          outcome.entries++;
          analysis.add(entry);
        },
      });
      analysis.finish();
      if (analysis.open.hasForgotten) sink.note?.(`${file}: ${TOO_MANY_OPEN}`);
      const findings = analysis.findings.list();
      result.findings.push(...findings.map((finding) => ({ file, ...finding })));
      outcome.ok = !findings.some((finding) => fails(finding, options.strict));
    } catch (error) {
      // One bad file among several must not hide what is in the others.
      if (files.size === 1 || !(error instanceof UsageError) || signal?.aborted) throw error;
      outcome.error = error.message;
    }
    result.files.push(outcome);
    result.ok &&= outcome.ok;
  }
  return result;
}

function recordingsAt(name: string, sink: RunSink): string[] {
  if (!fs.existsSync(name) || !fs.statSync(name).isDirectory()) return [name];
  const recordings = recordingsIn([name])
    .map(({ path }) => path)
    .sort()
    .filter((file) => peekRecording(file) || sink.note?.(`${file} is no recording, and is left out`));
  if (recordings.length === 0) throw new UsageError(`There is no recording in ${name}.`);
  return recordings;
}
