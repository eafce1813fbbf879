import { plainChunkIn } from "../acp/updates.ts";
import type { JsonObject } from "../json/value.ts";
import { type Entry, endsConnection } from "../recording/entry.ts";
import { errorOf, idAt, kindOf, type Message, messagesIn } from "../wire/message.ts";
import { Clues } from "./clues.ts";
import { factsFromClose } from "./ending.ts";
import { categoryOf } from "./error-answers.ts";
import { OpenExchanges } from "./exchanges.ts";
import { Findings } from "./findings.ts";
import { Hooks } from "./hooks.ts";
import { HttpExchanges } from "./http-exchanges.ts";
import { type Link, Links, type SpokenLink, speaksAcp2 } from "./links.ts";
import { authorOf, type Observer, otherSide } from "./observer.ts";
import type { Context, ProtocolRule, Report, Rule, RuleText } from "./rule.ts";
import { ODD_CHARACTER } from "./rules/content.ts";
import { isLarge } from "./rules/framing.ts";
import { RULES } from "./rules/index.ts";
import { PeerSchemas } from "./schema/peer-schema.ts";
import { Surface } from "./surface.ts";
import { TurnState } from "./turn-state.ts";

/** Runs all folds over a recording's entries, whether they come from a live run or from a file. */
export class Analysis implements Context {
  readonly findings = new Findings(this);
  // A file may hold several runs, and each gets these anew.
  open!: OpenExchanges;
  links!: Links;
  surface!: Surface;
  turns!: TurnState;
  clues!: Clues;
  schemas!: PeerSchemas;
  http!: HttpExchanges;
  private hooks!: Hooks;
  private readonly attached: Observer[] = [];
  private readonly attachedHooks = new Hooks();
  private last?: Entry;

  constructor(private readonly rules: (Rule | ProtocolRule)[] = RULES) {
    this.beginRun();
  }

  attach<T extends Observer>(observer: T): T {
    this.attached.push(observer);
    this.attachedHooks.add(observer);
    this.hooks.add(observer);
    return observer;
  }

  add(entry: Entry): void {
    if (entry.event === "start" && this.last) {
      this.finish();
      this.findings.endRun();
      this.beginRun();
    }
    const { hooks } = this;
    const { direction, json } = entry;
    this.last = entry;
    if (direction === "meta") this.addMeta(entry);
    else if (direction === "stderr") {
      for (const hook of hooks.stderr) hook(entry);
    } else {
      const link = this.links.of(entry);
      if (direction === "received") link.lastReceived = entry;
      const plain = json && !Array.isArray(json.value) && entry.text === undefined && !entry.prefix && !entry.eol;
      if (!plain || isLarge(entry)) for (const hook of hooks.oddLine) hook(entry);
      if (plain) this.addMessage(json as Message, entry, link);
      else if (json) for (const message of messagesIn(json)) this.addMessage(message, entry, link);
      link.author(entry).bytes += entry.size + (entry.eol === "crlf" ? 2 : entry.eol ? 0 : 1);
    }
  }

  /** After the last entry of a file. Without a `close`, that is where each connection is judged. */
  finish(): void {
    this.schemas.flush();
    for (const link of this.links.all()) if (this.last && !link.ended) this.end(link, this.last, {}, true);
  }

  private beginRun(): void {
    this.hooks = new Hooks();
    this.open = new OpenExchanges();
    this.links = new Links(this.hooks, (link) => this.watchProtocol(link));
    this.surface = new Surface();
    this.turns = new TurnState(this.links);
    this.clues = new Clues();
    this.schemas = new PeerSchemas();
    this.http = new HttpExchanges(this.open);
    for (const fold of [this.links, this.surface, this.turns, this.clues, this.http]) this.hooks.add(fold);
    for (const rule of this.rules) if (!("protocol" in rule)) this.hooks.add(rule.watch(this.reporter(rule), this));
    for (const observer of this.attached) this.hooks.add(observer);
  }

  private addMeta(entry: Entry): void {
    const { event, conn, meta = {} } = entry;
    for (const hook of this.hooks.meta) hook(entry);
    if (event === "close") this.addClose(entry);
    else if (endsConnection(entry) || event === "spawn_error") {
      const link = this.links.of(entry);
      if (event !== "spawn_error") this.end(link, entry, event === "exit" ? meta : {});
      link.ended = true;
      this.open.drop(conn);
    }
  }

  /** It ends the connections only in a recording that has no `exit`, as acpdbg's. */
  private addClose(entry: Entry): void {
    const { conn, meta = {} } = entry;
    const links = this.links.all();
    if (links.some(({ ended }) => ended)) {
      for (const link of links) link.ended = true;
      return;
    }
    const facts = factsFromClose(meta, this.open.owes("peer", conn), this.links.stop !== undefined);
    for (const link of new Set([this.links.of(entry), ...links]))
      this.end(link, entry, link.conn === conn ? facts : {});
  }

  private end(link: Link, entry: Entry, facts: JsonObject, cut = false): void {
    link.ended = true;
    const unanswered = this.open.unanswered(link.conn);
    const open = unanswered.filter(({ withdrawn }) => !withdrawn);
    const ending = { entry, link, facts, open, peerDebts: unanswered.filter(({ owedBy }) => owedBy === "peer"), cut };
    for (const hooks of link.audience) for (const hook of hooks.ending) hook(ending);
  }

  private addMessage(message: Message, entry: Entry, link: Link): void {
    const { audience } = link;
    if (this.addPlainChunk(message, entry, link)) return;
    for (const hook of this.hooks.message) hook(message, entry);
    if (ODD_CHARACTER.test(message.source)) for (const hook of this.hooks.oddCharacter) hook(message, entry);
    const kind = kindOf(message.value);
    if (kind === "notification") {
      for (const hooks of audience) for (const hook of hooks.notification) hook(message, entry);
      if (message.value.method === "notifications/cancelled") this.addWithdrawal(message, entry, link);
    } else if (kind === "request") {
      const [exchange, twin] = this.open.begin(message, entry);
      for (const hooks of audience) for (const hook of hooks.about(exchange).request) hook(exchange, twin);
    } else if (kind === "response") this.addResponse(message, entry, link);
  }

  /** Nearly all of a long recording is reply text, in which only the rules about chunks can find anything. */
  private addPlainChunk(message: Message, entry: Entry, link: Link): boolean {
    const update = entry.direction === "received" && plainChunkIn(message.value, speaksAcp2(link));
    if (!update || ODD_CHARACTER.test(update.content.text)) return false;
    link.peer.lastMessage = link.peer.lastNotification = entry;
    for (const hook of this.attachedHooks.message) hook(message, entry);
    this.turns.addChunk(update, message, entry, link);
    for (const hook of this.attachedHooks.notification) hook(message, entry);
    return true;
  }

  private addResponse(response: Message, entry: Entry, link: Link): void {
    const exchange = this.open.settle(response, entry);
    if (!exchange) {
      // The body of an HTTP error need not name a request.
      if (!this.http.isRefusal(entry)) for (const hook of this.hooks.stray) hook(response, entry);
      return;
    }
    for (const hooks of link.audience)
      for (const hook of hooks.about(exchange).response) hook(exchange, response, entry);
    const error = errorOf(response);
    if (!error) return;
    const answer = { exchange, response, entry, error, category: categoryOf(exchange, response, error, link) };
    for (const hooks of link.audience) for (const hook of hooks.errorAnswer) hook(answer);
  }

  private addWithdrawal(notification: Message, entry: Entry, link: Link): void {
    const id = idAt(notification, "params", "requestId");
    if (id === undefined) return;
    // A stateless server sends no requests: what it cancels is the client's subscription.
    const exchange = this.open.find(entry.conn, link.stateless ? "peer" : otherSide(authorOf(entry)), id);
    for (const hooks of link.audience) for (const hook of hooks.withdrawal) hook(id, exchange, entry);
    if (exchange && !exchange.withdrawn) this.open.withdraw(exchange, entry, link[exchange.owedBy].lastMessage?.t);
  }

  private watchProtocol(link: SpokenLink): void {
    const hooks = new Hooks();
    for (const rule of this.rules) {
      if (!("protocol" in rule) || rule.protocol !== link.dialect.protocol) continue;
      // Version 2 is a preview that still changes.
      const observer = rule.watch(this.reporter(rule, speaksAcp2(link)), link, this);
      if (observer) hooks.add(observer);
    }
    link.audience[1] = hooks;
  }

  private reporter(rule: RuleText, lenient = false): Report {
    return (sighting) => {
      if (sighting.at.deliberate) return;
      const softened = lenient && (sighting.severity ?? rule.severity) === "error";
      this.findings.add(rule, softened ? { ...sighting, severity: "warning" } : sighting);
    };
  }
}
