import http from 'node:http';
import https from 'node:https';

export const EXTENSION_ID = 'adaptive-llm-gateway.adaptive-llm-gateway';

const SHARED = { globalThis, http, https, Error, Object: Object.prototype, Promise, env: process.env };
const PROCESS_EVENTS = ['SIGINT', 'SIGTERM', 'warning'];
/** Set by mocha, by the SDK that these tests call with, and by the editor's own extensions. */
const OTHERS =
  /^globalThis\.(x?(describe|context|it|specify)|(before|after)(Each)?|run)$|openai\.node|graceful-fs|^env\.VSCODE_/;

/** What every extension in a host shares, by name. */
export function globalState() {
  const properties = Object.entries(SHARED).flatMap(([name, holder]) =>
    Reflect.ownKeys(holder).map((key) => [`${name}.${String(key)}`, Reflect.get(holder, key)] as const),
  );
  return new Map<string, unknown>([
    ...properties.filter(([name]) => !OTHERS.test(name)),
    ...PROCESS_EVENTS.map((event) => [`listeners of ${event}`, process.listenerCount(event)] as const),
    ['process.emit', process.emit],
    ['working folder', process.cwd()],
  ]);
}
