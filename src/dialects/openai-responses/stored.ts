// The gateway answers `previous_response_id` and item references itself, so they work with every upstream.
import { LRUCache } from 'lru-cache';
import type { Answer } from '../../core/answer.ts';
import { GatewayError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { memoize } from '../../core/memo.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Reply } from '../dialect.ts';
import { bodyObject, optional } from '../fields.ts';
import { decodeRequest, type Thread, threadAfter } from './decode-request.ts';
import { outputOf, responseId } from './encode-answer.ts';

const MAX_CHARACTERS = 32_000_000;
const MAX_ENTRIES = 4096;

/** In memory only, since it holds what the client really wrote. A scope names one caller. */
export interface StoredResponses {
  /** The request with the history that it refers to. Fails with `not_found` once that is lost. */
  decodeRequest(body: unknown, scope: string): ChatRequest;
  keep(answer: Answer, reply: Reply, scope: string): void;
}

const sizeOf = memoize((value: object) => JSON.stringify(value).length);

function lost(what: string, id: string, param: string, code?: string): never {
  const message = `${what} with id '${id.slice(0, 200)}' not found. The gateway keeps only recent responses, and none past a restart: send the whole history.`;
  throw new GatewayError('not_found', message, { param, native: { dialect: 'openai-responses', code } });
}

function isReference(item: unknown): item is JsonObject {
  return isObject(item) && (item.type === 'item_reference' || (item.type == null && 'id' in item && !('role' in item)));
}

export function createStoredResponses(maxSize: number = MAX_CHARACTERS): StoredResponses {
  const threads = new LRUCache<string, Thread>({
    max: MAX_ENTRIES,
    maxSize,
    sizeCalculation: ({ messages }) => messages.reduce((sum, message) => sum + sizeOf(message), 1),
  });
  const items = new LRUCache<string, JsonObject>({ max: MAX_ENTRIES, maxSize: maxSize >> 2, sizeCalculation: sizeOf });

  return {
    decodeRequest(wire, scope) {
      const body = bodyObject(wire);
      const id = optional(body, 'previous_response_id', 'name');
      const earlier = id
        ? (threads.get(`${scope}\n${id}`) ??
          lost('Previous response', id, 'previous_response_id', 'previous_response_not_found'))
        : undefined;
      const resolve = (item: unknown, at: number): unknown => {
        if (!isReference(item)) return item;
        const named = typeof item.id === 'string' ? item.id : '';
        return items.get(`${scope}\n${named}`) ?? lost('Item', named, `input[${at}].id`);
      };
      return decodeRequest(Array.isArray(body.input) ? { ...body, input: body.input.map(resolve) } : body, earlier);
    },
    keep(answer, reply, scope) {
      const output = outputOf(answer, reply);
      threads.set(`${scope}\n${responseId(reply)}`, threadAfter(reply.request, output));
      for (const item of output) if (typeof item.id === 'string') items.set(`${scope}\n${item.id}`, item);
    },
  };
}
