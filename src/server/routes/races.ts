import * as z from 'zod';
import { openaiChat } from '../../dialects/openai-chat/index.ts';
import { race, raceOptions } from '../../pipeline/race.ts';
import { readInput } from '../body.ts';
import { hangUpSignal } from '../respond.ts';
import { callFrom, headerReader } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

const raceInput = raceOptions.loose();
const voteInput = z.strictObject({ model: z.string() });

export function raceRoutes(app: App, services: Services): void {
  const { leaderboard } = services;

  app.post('/v1/race', async (c) => {
    const { models, mode, ...chat } = await readInput(c, raceInput);
    const request = openaiChat.decodeRequest({ ...chat, model: 'race' }, headerReader(c));
    const { caller, task, compression } = callFrom(c, 'race', request);
    return c.json(await race(services, request, { models, mode, caller, task, compression, signal: hangUpSignal(c) }));
  });

  app.get('/api/dashboard/races', async (c) => c.json({ leaderboard: await leaderboard.rows(c.get('caller').user) }));

  app.post('/api/dashboard/races/:id/vote', async (c) => {
    const { user } = c.get('caller');
    await leaderboard.vote(user, c.req.param('id'), (await readInput(c, voteInput)).model);
    return c.json({ leaderboard: await leaderboard.rows(user) });
  });
}
