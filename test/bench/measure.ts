import { readdirSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** What Linux knows of a process, all its threads included. */
export function usageOf(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  const megabytes = (name: string) =>
    Math.round(Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024);
  return {
    cpuSeconds: (Number(fields[11]) + Number(fields[12])) / 100,
    megabytes: megabytes('VmRSS'),
    peakMegabytes: megabytes('VmHWM'),
    handles: readdirSync(`/proc/${pid}/fd`).length,
    children: readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).length,
  };
}

const agent = new Agent({ keepAlive: true });

/** Gives the response's text, and fails unless its status is 200. */
export function post(url: string, headers: Record<string, string>, body: Buffer | string) {
  return new Promise<string>((resolve, reject) => {
    request(url, { method: 'POST', agent, headers: { 'content-type': 'application/json', ...headers } }, (response) => {
      let text = '';
      response
        .setEncoding('utf8')
        .on('data', (chunk) => (text += chunk))
        .on('error', reject);
      response.on('end', () =>
        response.statusCode === 200 ? resolve(text) : reject(new Error(`${response.statusCode} ${text.slice(0, 300)}`)),
      );
    })
      .on('error', reject)
      .end(body);
  });
}

/** The text of a chat completion or an Anthropic message, whole or streamed. */
export function answerText(body: string) {
  let text = '';
  for (const [, piece] of body.matchAll(/"(?:content|text)":"([^"]*)"/g)) text += piece;
  return text;
}

/** Keeps this many calls under way until `done`, and gives how many finished. */
export async function load(connections: number, call: () => Promise<unknown>, done: (finished: number) => boolean) {
  let finished = 0;
  await Promise.all(
    Array.from({ length: connections }, async () => {
      while (!done(finished)) await call().then(() => finished++);
    }),
  );
  return finished;
}

export async function medianMs(runs: number, call: () => Promise<unknown>) {
  const times: number[] = [];
  while (times.length < runs) {
    const start = performance.now();
    await call();
    times.push(performance.now() - start);
  }
  return median(times);
}
