import * as z from 'zod';
import { callerName } from '../core/caller-name.ts';

export const memorySettings = z
  .strictObject({
    callers: z.array(callerName).default([]).meta({
      description: "Whose conversations are given their facts: a user, the owner's client, or `user/client`.",
    }),
    model: z
      .string()
      .min(1)
      .optional()
      .meta({ description: 'Extracts facts after their calls. Left out: facts are only added by hand.' }),
    budgetTokens: z.int().positive().default(400).meta({ description: 'The most that facts add to a conversation.' }),
  })
  .prefault({});

export type MemorySettings = z.output<typeof memorySettings>;
