import * as z from 'zod';
import { TASK_TYPES } from '../core/call.ts';
import { callerName } from '../core/caller-name.ts';

const modelName = z.string().min(1);
const models = z.array(modelName);
const tokens = z.int().nonnegative().optional();
const seconds = z.number().positive().max(86_400);
const dollars = z.number().nonnegative().optional();

const rule = z.strictObject({
  task: z.enum(TASK_TYPES).optional().meta({ description: 'Only calls of this task type.' }),
  caller: callerName.optional().meta({ description: 'Only calls from this client or user.' }),
  minTokens: tokens.meta({ description: 'Only prompts of at least this many tokens.' }),
  maxTokens: tokens.meta({ description: 'Only prompts of at most this many tokens.' }),
  models: models.min(1).meta({ description: 'The models or providers to use, the first choice first.' }),
});

const learner = z.strictObject({
  enabled: z
    .boolean()
    .default(true)
    .meta({ description: 'Let `auto` learn from the history.', env: 'ADAPTIVE_ROUTING_ENABLED' }),
  explore: z
    .number()
    .min(0)
    .max(1)
    .default(0.1)
    .meta({ description: 'The largest share of new conversations that may try a model which could prove better.' }),
  tolerance: z
    .number()
    .min(0)
    .max(1)
    .default(0.2)
    .meta({ description: "The share of the best model's success rate that may be given up for a lower cost." }),
  halfLifeDays: z.number().positive().default(7).meta({ description: 'A call this old counts half.' }),
});

const timeouts = z.strictObject({
  firstTokenSeconds: seconds.default(300).meta({ description: 'The longest silence before a stream has content.' }),
  stallSeconds: seconds.default(300).meta({ description: 'The longest silence in the middle of a stream.' }),
  wholeAnswerSeconds: seconds.default(600).meta({ description: 'The longest wait for an answer not streamed.' }),
  totalSeconds: seconds.default(3600).meta({ description: 'Ends a stream that never ends by itself.' }),
});

const retries = z.strictObject({
  count: z.int().min(0).max(10).default(2).meta({ description: 'Further tries on one model. None on a subscription.' }),
  backoffSeconds: seconds.default(0.25).meta({ description: 'The first wait, which doubles with each try.' }),
  maxWaitSeconds: seconds.default(5).meta({ description: 'A longer `Retry-After` goes to a fallback or the client.' }),
});

const breaker = z.strictObject({
  failures: z.int().positive().default(5).meta({ description: 'A model is skipped after this many failed calls.' }),
  cooldownSeconds: seconds.default(30).meta({ description: 'How long it is skipped before one call tries it again.' }),
});

const routing = z.strictObject({
  order: models
    .default([])
    .meta({ description: 'Providers or models in order of preference, for fallback and `auto`.' }),
  fallbacks: z
    .record(z.string(), models)
    .default({})
    .meta({ description: 'By model or provider: what to try when it fails, in place of `order`.' }),
  aliases: z
    .record(z.string(), z.union([modelName, models.min(1)]))
    .default({})
    .meta({ description: 'Your own names for a model or a chain of models.' }),
  rules: z.array(rule).default([]).meta({ description: 'For `auto`: the first rule that matches names the models.' }),
  completionsOnSubscription: z
    .boolean()
    .default(false)
    .meta({ description: 'Let tab completion, which calls at every keystroke, draw on a subscription.' }),
  learner: learner.prefault({}),
  timeouts: timeouts.prefault({}),
  retries: retries.prefault({}),
  breaker: breaker.prefault({}),
});

const pool = z.strictObject({
  messages: z
    .int()
    .positive()
    .optional()
    .meta({ description: 'Calls allowed in the window, where the vendor reports nothing. 80 for `openai`.' }),
  hours: z.number().positive().default(3).meta({ description: 'The length of that rolling window.' }),
  allowPastLimit: z.boolean().default(false).meta({ description: 'Go on where the vendor charges past the plan.' }),
  allowCharges: z.boolean().default(false).meta({ description: 'Go on after the vendor has charged for a call.' }),
});

const limits = z.strictObject({
  day: dollars.meta({ description: 'US dollars in a UTC day.' }),
  month: dollars.meta({ description: 'US dollars in a UTC month.' }),
});

const wallet = z.strictObject({
  pools: z.record(z.string(), pool).default({}).meta({ description: 'By account, such as `openai`.' }),
  budgets: z
    .strictObject({
      providers: z.record(z.string(), limits).default({}).meta({ description: 'By provider.' }),
      callers: z
        .record(callerName, limits)
        .default({})
        .meta({ description: "By user, by the owner's client, or by `user/client`." }),
    })
    .prefault({}),
});

const federation = z.strictObject({
  enabled: z
    .boolean()
    .default(false)
    .meta({ description: 'Exchange success totals with other gateways.', env: 'FEDERATION_ENABLED' }),
  peers: z
    .array(z.url({ protocol: /^https?$/ }))
    .default([])
    .meta({ description: 'The addresses of the gateways to send them to.', env: 'FEDERATION_PEERS' }),
  secret: z
    .string()
    .min(16)
    .optional()
    .meta({ description: 'Signs the reports; the same on every peer.', env: 'FEDERATION_SECRET', secret: true }),
});

/** Fields at the top level of `workspace.yaml`. */
export const routingShape = {
  defaultModel: modelName.default('auto').meta({ description: 'What the model name `default` stands for.' }),
  clientModels: z
    .record(callerName, modelName)
    .default({})
    .meta({ description: 'By client: what `default` stands for in its calls.' }),
  routing: routing.prefault({}),
  wallet: wallet.prefault({}),
  federation: federation
    .refine(({ enabled, secret }) => !enabled || secret, {
      path: ['enabled'],
      message: 'Federation needs federation.secret or FEDERATION_SECRET, the same on every peer',
    })
    .prefault({}),
};

export type RoutingSettings = z.output<z.ZodObject<typeof routingShape>>;
export type Rule = z.output<typeof rule>;
export type PoolSettings = z.output<typeof pool>;

export const DEFAULT_POOL: PoolSettings = pool.parse({});

/** Looks up a name that came from a caller, to whom `constructor` is a name like any other. */
export function entryOf<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
