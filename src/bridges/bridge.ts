import type { Environment, ModelInfo, QuotaReport } from '../core/provider.ts';
import type { ChatRequest, Message } from '../core/request.ts';
import type { Feed } from './feed.ts';
import type { Child } from './process/child.ts';
import type { Program } from './process/locate.ts';

/** One row of the table of bridges: what is known of a CLI without starting it. */
export interface Bridge {
  readonly kind: string;
  readonly display: string;
  /** Its name on PATH. */
  readonly program: string;
  /** The account whose plan it draws on. Left out for a CLI that holds API keys, whose calls are billed by the token. */
  readonly pool?: string;
  /** The vendor's id in the price list. */
  readonly vendor?: string;
  /** The variables, beyond the common ones, that tell it where its login is. */
  readonly variables: readonly string[];
  /** The commands that install or update it, and sign in. */
  readonly install: string;
  readonly signIn: string;
  /** Set for a provider whose key stands in for the login. */
  readonly howToSetKey?: string;
  /** "Connect all" leaves it out: it may be billed by use, or its vendor forbids such use outright. */
  readonly optIn?: true;
  /** What this vendor is known to do about use through other tools. */
  readonly caution: string;
  readonly termsUrl: string;
  /** Loaded on first use. */
  driver(): Promise<Driver>;
}

/** What a CLI can pass on to its vendor. The gateway makes up for the rest, or reports it. */
export type Ability = 'maxTokens' | 'schema' | 'strictSchema' | 'parallelToolCalls';

export interface Driver {
  /** A process is replaced once it has held this many. With 1, the next one waits as a spare. */
  readonly conversationsPerProcess: number;
  readonly abilities: readonly Ability[];
  /** Tool names that the CLI keeps for itself. The caller's get an alias. */
  readonly reservedNames?: RegExp;
  /** Launches the CLI locked down. Fails with `signed_out` or `incompatible` where it can already tell. */
  start(cli: Cli): Promise<Server>;
}

/** What the gateway lends a driver. */
export interface Cli {
  readonly bridge: Bridge;
  /** Where the CLI sends its own traffic, and with what key, in place of its vendor and its login. */
  readonly baseUrl?: string;
  readonly apiKey?: string;
  /** Private, and removed when the gateway ends. Children run in its empty subfolder `workingDirectory`. */
  readonly folder: string;
  readonly workingDirectory: string;
  readonly program: Program;
  /** The variables that every child inherits. */
  readonly env: Environment;
  /** Arguments are visible to every user of the machine: never put a prompt or a key there. */
  launch(args: readonly string[], env?: Environment, program?: Program): Child;
  /** As soon as it is known, so that doctor shows it even when the start then fails. */
  reportVersion(version: string): void;
  reportQuota(report: QuotaReport): void;
}

export interface Account {
  readonly plan?: string;
  /** What cannot be kept out of this CLI's requests. */
  readonly warnings?: readonly string[];
}

export interface BridgeModel extends ModelInfo {
  /** The name under which the vendor prices it. */
  readonly aliasOf?: string;
}

/** A running CLI. */
export interface Server {
  readonly child: Child;
  /** Any cheap request. Even a refusal shows that the CLI is alive. */
  ping(): Promise<unknown>;
  account(): Promise<Account>;
  models(): Promise<readonly BridgeModel[]>;
  quota?(): Promise<QuotaReport | undefined>;
  /** Sets up a conversation with the request's model, system prompt and tools. It generates nothing yet. */
  open(request: ChatRequest, dropped: Set<string>): Promise<Conversation>;
  /** Called after each answer, the time to prepare for the next `open`. */
  restock?(): void;
}

export interface Turn {
  readonly request: ChatRequest;
  /** The messages that the CLI has not seen: all at first, then those that follow its last answer. */
  readonly added: readonly Message[];
  readonly dropped: Set<string>;
  readonly feed: Feed;
}

export interface Conversation {
  /** Asks for exactly one generation, which arrives in the feed. Tool calls wait for the next turn's results. */
  generate(turn: Turn): Promise<void>;
  /** Left out: it can take whatever follows. Where it cannot, a new conversation is seeded. */
  canTake?(added: readonly Message[]): boolean;
  /** Also cancels a generation that is under way. */
  close(): void;
}
