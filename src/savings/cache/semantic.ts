import type { TaskType } from '../../core/call.ts';
import type { ChatRequest } from '../../core/request.ts';
import { requestKey } from './key.ts';
import { landmarksOf, type Pair, pairsToCompare } from './wording.ts';

export type Embedder = (texts: readonly string[]) => Promise<readonly Float32Array[]>;

/** A question that has an answer in the cache. */
export interface Asked {
  readonly text: string;
  readonly key: string;
}

export interface Question {
  readonly text: string;
  /** The key of the list of questions that agree with this one in everything that must not differ. */
  readonly shelf: string;
}

/** Small embedding models read no further. */
const MAX_CHARACTERS = 600;
const SHELF_SIZE = 200;
const MAX_CANDIDATES = 4;
/** These work on the very words of the prompt. */
const VERBATIM_TASKS: readonly TaskType[] = ['translate', 'summarise', 'extract'];
const QUOTES_TEXT = /[\n"`“„«]|(?:^|\s)['‘]|:\s|\b(?:spell|rewrite|rephrase|proofread|grammar|repeat|echo|say)/i;

/** The call's one question, if an answer to other words could do for it. */
export function questionOf(scope: string, request: ChatRequest, task: TaskType): Question | undefined {
  const [message, ...later] = request.messages;
  const [part, ...others] = message?.parts ?? [];
  if (message?.role !== 'user' || part?.type !== 'text' || later.length || others.length) return undefined;
  if (request.tools.length || VERBATIM_TASKS.includes(task)) return undefined;
  const text = part.text.trim();
  if (text.length > MAX_CHARACTERS || QUOTES_TEXT.test(text)) return undefined;
  return { text, shelf: requestKey(`${scope} ${landmarksOf(text)}`, { ...request, messages: [] }) };
}

export function withQuestion(earlier: readonly Asked[], asked: Asked): Asked[] {
  return [asked, ...earlier.filter(({ key }) => key !== asked.key)].slice(0, SHELF_SIZE);
}

/** The wording rules most questions out, so a miss rarely waits for an embedding, and no vector needs storing. */
export async function nearestQuestion(
  text: string,
  earlier: readonly Asked[],
  embed: Embedder,
  least: number,
): Promise<Asked | undefined> {
  const candidates = earlier
    .flatMap((asked) => {
      const pairs = pairsToCompare(text, asked.text);
      return pairs ? [{ asked, pairs }] : [];
    })
    .sort((a, b) => a.pairs.length - b.pairs.length)
    .slice(0, MAX_CANDIDATES);
  if (!candidates.length) return undefined;
  const texts = [...new Set(candidates.flatMap(({ pairs }) => pairs.flat()))];
  const vectors = await embed(texts);
  const similarity = ([a, b]: Pair): number => cosine(vectors[texts.indexOf(a)], vectors[texts.indexOf(b)]);
  return candidates
    .map(({ asked, pairs }) => ({ asked, score: Math.min(...pairs.map(similarity)) }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score)[0]?.asked;
}

function cosine(a: Float32Array | undefined, b: Float32Array | undefined): number {
  if (!a || !b) return 0;
  const dot = (x: Float32Array, y: Float32Array): number => x.reduce((sum, value, at) => sum + value * (y[at] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}
