import * as z from 'zod';

/** A day at most, which keeps every timer within what `setTimeout` can count. */
const seconds = z.number().positive().max(86_400);

export const bridgeSettings = z
  .strictObject({
    watchdog: z.boolean().default(true).meta({
      description: 'Restart a crashed or hung CLI at once, with back-off. Off, the next call starts it.',
      env: 'WATCHDOG_ENABLED',
    }),
    autoSpawn: z.boolean().default(false).meta({
      description: 'Start every connected CLI with the gateway and keep it running, not on first use.',
      env: 'AUTO_SPAWN_BRIDGES',
    }),
    concurrency: z.int().min(1).default(4).meta({ description: 'Calls that one bridge serves at a time.' }),
    queue: z.int().min(0).default(32).meta({ description: 'Calls that may wait for their turn. More get a 429.' }),
    conversations: z
      .int()
      .min(0)
      .default(4)
      .meta({ description: 'Conversations that one bridge keeps alive while their clients run tools.' }),
    conversationSeconds: seconds.default(600).meta({ description: 'How long such a conversation waits.' }),
    idleSeconds: seconds.default(900).meta({ description: 'How long an unused CLI stays warm.' }),
    hangSeconds: seconds
      .default(30)
      .meta({ description: 'A running CLI that is silent this long when asked is hung.' }),
  })
  .prefault({});

export type BridgeSettings = z.output<typeof bridgeSettings>;
