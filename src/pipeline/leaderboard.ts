import { GatewayError } from '../core/errors.ts';
import type { Storage } from '../core/storage.ts';
import type { RaceEntry, RaceResult } from './race.ts';

export interface LeaderboardRow {
  readonly model: string;
  readonly races: number;
  readonly wins: number;
  readonly votes: number;
  /** Over the races that it finished. */
  readonly meanMs?: number;
}

export interface Leaderboard {
  enter(user: string, race: RaceResult): Promise<void>;
  /** A second vote replaces the first. The learner sees it as thumbs up for that answer, and down for the others. */
  vote(user: string, raceId: string, model: string): Promise<void>;
  rows(user: string): Promise<LeaderboardRow[]>;
}

interface Score extends Omit<LeaderboardRow, 'meanMs'> {
  readonly finished: number;
  readonly totalMs: number;
}

interface Ballot {
  readonly id: string;
  readonly answers: readonly Pick<RaceEntry, 'model' | 'callId'>[];
  readonly vote?: string;
}

interface Board {
  readonly scores: readonly Score[];
  /** The latest races, which can still be voted on. */
  readonly ballots: readonly Ballot[];
}

const EMPTY: Board = { scores: [], ballots: [] };
const OPEN_BALLOTS = 100;

export function createLeaderboard({ state, calls }: Storage, changed: () => void): Leaderboard {
  const boards = state.collection<Board>('races');
  return {
    async enter(user, { id, winner, results }) {
      const answers = results.filter(({ status }) => status === 'ok').map(({ model, callId }) => ({ model, callId }));
      await boards.update(user, 'board', ({ scores, ballots } = EMPTY) => ({
        scores: results.reduce((sum, entry) => withEntry(sum, entry, winner), scores),
        ballots: [...ballots, { id, answers }].slice(-OPEN_BALLOTS),
      }));
      changed();
    },
    async vote(user, raceId, vote) {
      const { ballots } = await boards.update(user, 'board', ({ scores, ballots } = EMPTY) => {
        const ballot = ballots.find(({ id }) => id === raceId);
        if (!ballot) throw new GatewayError('not_found', `There is no such race among your last ${OPEN_BALLOTS}.`);
        if (!ballot.answers.some(({ model }) => model === vote)) {
          throw new GatewayError('invalid_request', `model: ${vote} gave no answer in this race.`, { param: 'model' });
        }
        const gain = ({ model }: Score): number => Number(model === vote) - Number(model === ballot.vote);
        return {
          scores: scores.map((score) => ({ ...score, votes: score.votes + gain(score) })),
          ballots: ballots.map((each) => (each === ballot ? { ...ballot, vote } : each)),
        };
      });
      for (const { model, callId } of ballots.find(({ id }) => id === raceId)?.answers ?? []) {
        await calls.rate(callId, model === vote ? 1 : -1, user);
      }
      changed();
    },
    async rows(user) {
      const { scores } = (await boards.get(user, 'board')) ?? EMPTY;
      return scores
        .map(({ finished, totalMs, ...row }) => ({
          ...row,
          meanMs: finished ? Math.round(totalMs / finished) : undefined,
        }))
        .sort(
          (a, b) =>
            b.votes - a.votes || b.wins - a.wins || (a.meanMs ?? Number.MAX_VALUE) - (b.meanMs ?? Number.MAX_VALUE),
        );
    },
  };
}

function withEntry(scores: readonly Score[], { model, status, durationMs }: RaceEntry, winner?: string): Score[] {
  const score = scores.find((each) => each.model === model) ?? {
    model,
    races: 0,
    wins: 0,
    votes: 0,
    finished: 0,
    totalMs: 0,
  };
  const next = {
    ...score,
    races: score.races + 1,
    wins: score.wins + Number(model === winner),
    ...(status === 'ok' && { finished: score.finished + 1, totalMs: score.totalMs + durationMs }),
  };
  return [...scores.filter((each) => each !== score), next];
}
