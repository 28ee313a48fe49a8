import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { isObject, type JsonObject } from '../core/json.ts';
import type { Environment } from '../core/provider.ts';
import { folderPath } from '../plugins/settings.ts';
import type { SettingChange } from './edit.ts';
import type { Config } from './file.ts';
import { databaseOf, leaves, type Shape, shapeAt, withoutSecrets } from './shape.ts';

export interface Preset {
  readonly text: string;
  /** Where its file is. */
  readonly folder?: string;
}

export interface PresetChange {
  readonly path: readonly string[];
  readonly before?: unknown;
  readonly after?: unknown;
  /** Why the user should look twice. */
  readonly risk?: string;
}

/** `POST /api/dashboard/preset/preview`. `POST /api/dashboard/preset/apply` makes these changes. */
export interface PresetPreview {
  readonly changes: readonly PresetChange[];
}

const DESTINATION = ['kind', 'baseUrl', 'command'];

const STRICTNESS: Readonly<Record<string, readonly string[]>> = {
  'guards.pii': ['off', 'cloud_only', 'always'],
  'guards.injection': ['off', 'warn', 'llm_judge', 'block'],
  'guards.output': ['off', 'tag', 'cut'],
};

/** By a setting's dotted path; the first match counts. */
const RISKS: readonly (readonly [RegExp, string])[] = [
  [/^providers\..*\.command$/, 'Runs this program with your rights.'],
  [/^plugins\b/, 'Runs this code with your rights.'],
  [/^providers\..*\.baseUrl$|^codexBridgeUrl$/, 'Sends prompts, and any key of that provider, to this address.'],
  [/^providers\..*\.apiKey(Env|File)$/, 'Sends what this holds to the provider as its key.'],
  [/^providers\..*\.apiKey$/, "Sends your prompts to this key's account."],
  [/^providers\..*\.location$/, 'A provider that counts as local gets personal data unredacted.'],
  [
    /^providers\..*\.kind$/,
    "Connects this provider: calls may go to it and be billed, or use your plan under its vendor's terms.",
  ],
  [/^guards\./, 'Changes what the guards catch.'],
  [/^server\./, 'Changes who can reach the gateway.'],
  [/^storage\.databaseUrl$/, 'Stores your history in this database.'],
  [/^storage\./, 'May delete history.'],
  [/^federation\./, 'Exchanges statistics with other gateways.'],
  [/^memory\./, 'Stores facts from conversations, and sends them to a model.'],
  [/^wallet\./, 'Changes how much may be spent.'],
  [
    /^(routing\.(fallbacks|order|rules|aliases)|defaultModel|clientModels|webApi\.(provider|model)|cache\..*[mM]odel)/,
    'Changes which models get your prompts.',
  ],
];

export function exportPreset(config: Config): string {
  return stringify(withoutSecrets(config.written()), { lineWidth: 0 });
}

/** A preset sets what it names and leaves the rest, except that a provider is replaced whole. */
export function presetChanges(config: Config, { text, folder }: Preset): SettingChange[] {
  const { providers = {}, ...rest } = config.check(text, ownSecrets(config)).written;
  const entries = Object.entries(providers as Record<string, JsonObject>).flatMap(([name, entry]) => {
    const path = ['providers', name];
    const own = valueAt(config.written(), path);
    const value = isObject(own) ? withOwnSecrets(entry, own, shapeAt(path)) : entry;
    return isDeepStrictEqual(own, value) ? [] : { path, value };
  });
  const settings = flatten(rest, []).flatMap(({ path, value: written }) => {
    const own = valueAt(config.current(), path);
    const value = folder && shapeAt(path)?.folders ? located(written as string[], own as string[], folder) : written;
    return isDeepStrictEqual(own, value) ? [] : { path, value };
  });
  return [...entries, ...settings];
}

/** As variables. A preset has no secrets, and may switch on what needs the user's. */
function ownSecrets(config: Config): Environment {
  const variables = [...leaves()].flatMap(([path, { secret, env }]) =>
    secret && env ? [[env, valueAt(config.current(), path)]] : [],
  );
  return Object.fromEntries(variables);
}

/** What an export left out stays while the provider is the same one. It must not follow a preset to another address. */
function withOwnSecrets(entry: JsonObject, own: JsonObject, shape: Shape | undefined): JsonObject {
  const exported = withoutSecrets(own, shape) as JsonObject;
  if (DESTINATION.some((key) => entry[key] !== exported[key])) return entry;
  const secrets = Object.entries(own).filter(([key]) => !Object.hasOwn(exported, key) && !Object.hasOwn(entry, key));
  return { ...entry, ...Object.fromEntries(secrets), ...(own.baseUrl ? { baseUrl: own.baseUrl } : {}) };
}

/** A preset's folders are beside it, but for those that came from the user's own file. */
function located(folders: readonly string[], own: readonly string[], beside: string): string[] {
  return folders.map((each) => (own.includes(each) ? each : folderPath(each, beside)));
}

export function previewPreset(config: Config, preset: Preset): PresetPreview {
  const changes = presetChanges(config, preset).flatMap(({ path, value }) => {
    const before = valueAt(path[0] === 'providers' ? config.written() : config.current(), path);
    if (path[0] !== 'providers') return described(path, before, value);
    const keys = new Set([before, value].flatMap((entry) => Object.keys(entry ?? {})));
    return [...keys].flatMap((key) => described([...path, key], valueAt(before, [key]), valueAt(value, [key])));
  });
  return { changes };
}

function described(path: readonly string[], before: unknown, after: unknown): PresetChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  const shape = shapeAt(path) ?? {};
  // A database's address is part of the decision; its password, like a key, is not.
  const hidden = (value: unknown): unknown =>
    shape.secret && value ? (databaseOf(String(value)) ?? '(secret)') : value;
  return [
    {
      path,
      before: hidden(withoutSecrets(before, shape)),
      after: hidden(after),
      risk: after === undefined ? undefined : riskOf(path.join('.'), before, after),
    },
  ];
}

function riskOf(path: string, before: unknown, after: unknown): string | undefined {
  const modes = STRICTNESS[path];
  if (modes) return modes.indexOf(String(after)) < modes.indexOf(String(before)) ? 'Weakens a guard.' : undefined;
  return RISKS.find(([pattern]) => pattern.test(path))?.[1];
}

function flatten(value: unknown, path: readonly string[]): SettingChange[] {
  return isObject(value)
    ? Object.entries(value).flatMap(([key, child]) => flatten(child, [...path, key]))
    : [{ path, value }];
}

function valueAt(root: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}
