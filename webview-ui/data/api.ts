import { host } from '../host/current.ts';
import { accepted } from './response.ts';

export async function open(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  return accepted(await host.fetch(method, path, body, signal));
}

export async function get<Result>(path: string, signal?: AbortSignal): Promise<Result> {
  return (await open('GET', path, undefined, signal)).json();
}

export async function post<Result>(path: string, body: unknown, signal?: AbortSignal): Promise<Result> {
  return (await open('POST', path, body, signal)).json();
}

/** Leaves out the parameters that are empty. */
export function withQuery(path: string, parameters: Readonly<Record<string, string | number | undefined>>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined && value !== '') query.set(name, String(value));
  }
  return query.size ? `${path}?${query}` : path;
}
