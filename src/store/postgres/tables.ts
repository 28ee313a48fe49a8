import type { Generated, Kysely } from 'kysely';
import type { CallRow } from '../call-table.ts';
import type { Sums } from '../totals.ts';

export const SCHEMA = 'llm_gateway';

/** JSON is kept as text: `jsonb` refuses NUL and half a surrogate pair, and reorders keys. */
export interface Tables {
  calls: CallRow &
    Sums & {
      seq: Generated<number>;
      /** The hour of `time`. */
      segment: number;
      /** Of this row and of the pieces that it brought. */
      bytes: number;
      summary: string;
      packed: string;
      pieces: string[];
    };
  /** Kept by triggers on `calls`. `time` is the start of a UTC day. */
  totals: Omit<CallRow, 'id' | 'rating' | 'text' | 'reasoning'> & Sums;
  /** A key is made of the segment, the user and the content. */
  pieces: { key: string; segment: number; json: string };
  state: { collection: string; user: string; key: string; json: string };
  cache: { user: string; key: string; json: string; bytes: number; storedAt: number; expiresAt: number };
  format: { version: number };
}

export type Queries = Kysely<Tables>;
