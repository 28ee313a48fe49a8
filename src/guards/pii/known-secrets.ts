import { LRUCache } from 'lru-cache';
import { GatewayError } from '../../core/errors.ts';
import { detach, type Finding, isSecret, startsWord } from './finding.ts';

/** Finds a caller's secrets again wherever they stand, and the other values that an answer has repeated. */
export interface KnownSecrets {
  /** Goes up with each new secret, after which text that was clean may no longer be. */
  version(): number;
  learn(type: string, secret: string): void;
  find(text: string): Finding[];
}

const HEAD = 6;
/** Up to here, the native search for each is faster than one pass for all. */
const FEW = 12;
const FILTER_BITS = 15;
/** Thousands of secrets that begin alike would make each character cost thousands of comparisons. */
const COMPARED_PER_CHARACTER = 256;
const STOCK =
  /^(?:postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|minioadmin|admin|root|guest|user|test|demo|example|secret|changeme|letmein|qwerty|p[a@]ssw[o0]r[dt]|abc)?[\d!]{0,8}$/i;
const WORD = /^(?:[A-Z]?[a-zäöüß]{1,13}|[A-Z]{1,12})$/;
const UNPRONOUNCEABLE = /[^aeiouyäöü]{5}|q[^u]|[jvx][^aeiouyäöücpt]/i;

/** Hiding `postgres` or `sunshine` everywhere would garble the conversation, and give the password away. */
function isDistinctive(secret: string): boolean {
  return secret.length >= HEAD && !STOCK.test(secret) && (!WORD.test(secret) || UNPRONOUNCEABLE.test(secret));
}

/** A URL's password also turns up decoded, and a key's lines without their frame. */
function formsOf(type: string, secret: string): string[] {
  if (type === 'PRIVATE_KEY') return secret.split(/\\[rn]|\s/).filter((line) => /^[A-Za-z\d+/=]{40,}$/.test(line));
  return [secret, new URLSearchParams(`v=${secret.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? secret];
}

/** `10.0.0.1` is not repeated in `10.0.0.15`. */
function standsAlone(text: string, start: number, end: number): boolean {
  return startsWord(text, start) && !/[A-Za-z\d]/.test(text.charAt(end));
}

/** Depends on the last six characters alone, since older ones are shifted out. */
function roll(hash: number, code: number): number {
  return ((hash << 5) ^ code) & 0x3fffffff;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}

function headHash(text: string): number {
  let hash = 0;
  for (let at = 0; at < HEAD; at++) hash = roll(hash, text.charCodeAt(at));
  return hash;
}

export function createKnownSecrets(): KnownSecrets {
  const types = new LRUCache<string, string>({ maxSize: 8 << 20, sizeCalculation: (_, secret) => secret.length + 64 });
  /** For each hash of a secret's head, the lengths to try. */
  const lengths = new Map<number, readonly number[]>();
  const filter = new Uint8Array(1 << FILTER_BITS);
  let version = 0;

  function searchEach(text: string): Finding[] {
    const findings: Finding[] = [];
    types.forEach((type, secret) => {
      for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
        findings.push({ type, start, end: start + secret.length });
      }
    });
    return findings;
  }

  function searchHeads(text: string): Finding[] {
    const findings: Finding[] = [];
    let budget = COMPARED_PER_CHARACTER * (text.length + 4096);
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      if (filter[slotOf(hash)] === 0) continue;
      const start = at - HEAD + 1;
      for (const length of lengths.get(hash) ?? []) {
        const type = start + length <= text.length && types.get(text.slice(start, start + length));
        if (type) findings.push({ type, start, end: start + length });
        budget -= length;
      }
      if (budget < 0) throw new GatewayError('too_large', 'The text holds too many similar secrets to redact.');
    }
    return findings;
  }

  return {
    version: () => version,
    learn(type, secret) {
      for (const form of formsOf(type, secret)) {
        if (types.get(form) || (isSecret({ type }) ? !isDistinctive(form) : form.length < HEAD)) continue;
        types.set(detach(form), type);
        const hash = headHash(form);
        lengths.set(hash, [...new Set(lengths.get(hash)).add(form.length)]);
        filter[slotOf(hash)] = 1;
        version++;
      }
    },
    find(text) {
      if (!version) return [];
      const findings = types.size <= FEW ? searchEach(text) : searchHeads(text);
      return findings.filter((finding) => isSecret(finding) || standsAlone(text, finding.start, finding.end));
    },
  };
}
