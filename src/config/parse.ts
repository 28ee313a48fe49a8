import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  type YAMLMap,
} from 'yaml';
import { fieldPath, GatewayError, messageOf } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/near.ts';
import type { Environment } from '../core/provider.ts';
import { folderPath } from '../plugins/settings.ts';
import { coerce, sameWord } from './coerce.ts';
import { schemaProblem, syntaxProblem, wording } from './problems.ts';
import { type Settings, settingsSchema } from './schema.ts';
import { leaves, type Path, SETTINGS_SHAPE, type Shape, shapeAt } from './shape.ts';

export interface ParseContext {
  /** What to call the file in a message. */
  readonly name: string;
  readonly env: Environment;
  readonly providerKinds: readonly string[];
}

export interface Parsed {
  /** Only what the file says. */
  readonly written: JsonObject;
  /** With variables and defaults applied. */
  readonly settings: Settings;
}

const MAX_CHARACTERS = 1 << 20;

/** Reads a `workspace.yaml`, or fails with a message that names the line and the key, or the variable. */
export function parseSettings(text: string, { name, env, providerKinds }: ParseContext): Parsed {
  if (text.length > MAX_CHARACTERS) throw new GatewayError('too_large', `${name} is larger than 1 MB.`);
  const lines = new LineCounter();
  const document = parseYaml(text, lines);
  const place = (offset: number): string => `${name}, line ${lines.linePos(offset).line}`;
  const [syntax] = [...document.errors, ...document.warnings];
  if (syntax) throw invalid(place(syntax.pos[0]), syntaxProblem(syntax));

  const written = coerce(plain(document, name), SETTINGS_SHAPE) ?? {};
  if (!isObject(written)) throw invalid(name, 'Expected settings such as "defaultModel: auto".');
  const reject = (path: Path, problem: string): GatewayError => {
    const variable = shapeAt(path.filter((key) => typeof key === 'string'))?.env;
    if (variable && env[variable]) return invalid(`The variable ${variable}`, problem);
    return invalid(`${place(offsetOf(document, path))}: ${fieldPath(path)}`, problem);
  };

  const result = settingsSchema.safeParse(withVariables(written, env), { error: wording });
  if (!result.success) throw reject(...schemaProblem(result.error.issues));
  for (const [provider, entry] of Object.entries(result.data.providers)) {
    const kind = entry.kind.toLowerCase();
    if (!providerKinds.includes(kind)) {
      const hint = didYouMean(kind, providerKinds) || ` The kinds are ${providerKinds.join(', ')}.`;
      throw reject(['providers', provider, 'kind'], `There is no kind "${entry.kind}".${hint}`);
    }
    entry.kind = kind;
  }
  return { written, settings: result.data };
}

/** Every value stays text until its setting gives it a type, so `0123` is never read, or written back, as `123`. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document {
  // The parser does not end a line, or a comment, at a lone carriage return.
  return parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
  });
}

/** A setting's key may be in any letter case. A name that the user chose, such as a provider's, is exact. */
export function pairOf(map: YAMLMap, key: string, shape: Shape | undefined): Pair | undefined {
  const named = (matches: (written: unknown) => boolean): Pair | undefined =>
    map.items.find((pair) => matches(isScalar(pair.key) ? pair.key.value : pair.key));
  return named((written) => written === key) ?? (shape?.properties && named((written) => sameWord(written, key)));
}

function invalid(where: string, problem: string): GatewayError {
  return new GatewayError('invalid_request', `${where}: ${problem}`);
}

function plain(document: Document, name: string): unknown {
  try {
    const value: unknown = document.toJS();
    // An alias can make a cycle, which this finds before any walk of ours would.
    return JSON.parse(JSON.stringify(value));
  } catch (error) {
    throw invalid(name, messageOf(error));
  }
}

function withVariables(written: JsonObject, env: Environment): JsonObject {
  const set = (object: unknown, [key = '', ...rest]: readonly string[], value: unknown): JsonObject => {
    const parent = isObject(object) ? object : {};
    return { ...parent, [key]: rest.length ? set(parent[key], rest, value) : value };
  };
  let merged = written;
  for (const [path, shape] of leaves()) {
    const text = shape.env && env[shape.env]?.trim();
    if (!text) continue;
    const items = text.split(',').flatMap((item) => item.trim() || []);
    // As in any command, a variable's path starts at the working folder.
    const list = shape.folders ? items.map((item) => folderPath(item, process.cwd())) : items;
    const value = shape.type === 'array' ? list : text;
    merged = set(merged, path, coerce(value, shape));
  }
  return merged;
}

/** Where the key is written or, if it is missing, its nearest parent. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const [depth, key] of path.entries()) {
    const pair = isMap(node) ? pairOf(node, String(key), shapeAt(path.slice(0, depth))) : undefined;
    node = isSeq(node) ? node.get(key, true) : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
