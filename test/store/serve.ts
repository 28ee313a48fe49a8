/** The built command, as a process that can be killed. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { builtFile } from '../../src/core/assets.ts';
import { clientsOf } from '../support/gateway.ts';

const TOKEN = 'a-token-for-the-tests-of-the-store';

export type Served = Awaited<ReturnType<typeof serve>>;

export async function serve(dataDir: string, settings: object = {}, variables: Record<string, string> = {}) {
  await mkdir(dataDir, { recursive: true });
  await writeFile(join(dataDir, 'workspace.yaml'), stringify({ discovery: false, ...settings }));
  const child = spawn(process.execPath, [builtFile('cli.js'), 'serve', '--port', '0', '--data-dir', dataDir], {
    env: { HOME: dataDir, GATEWAY_TOKEN: TOKEN, ...variables },
  });
  const exited = once(child, 'close');
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    child.stderr.on('data', (text) => (output += text));
    child.stdout.on('data', (text) => {
      output += text;
      const address = /listening on (\S+)\s/.exec(output)?.[1];
      if (address) resolve(address);
    });
    exited.then(() => reject(new Error(`The gateway did not start: ${output}`)));
  });
  return {
    url,
    pid: child.pid!,
    ...clientsOf(url, TOKEN),
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** Calls `echo` on several connections, kills the gateway amid them, and gives the prompt of each call that was answered whole. */
export async function killUnderLoad(gateway: Served, answersBeforeKill: number): Promise<Map<string, string>> {
  const answered = new Map<string, string>();
  let killed: Promise<void> | undefined;
  async function connection(lane: number): Promise<void> {
    for (let n = 0; ; n++) {
      const content = `Lane ${lane}, call ${n}. ${'More words. '.repeat(n % 7 === 3 ? 3000 : 1)}`;
      const stream = lane % 2 === 1;
      const response = await gateway.request('POST', '/v1/chat/completions', {
        model: 'echo',
        stream,
        messages: [{ role: 'user', content }],
      });
      if (!response.ok) throw new Error(await response.text());
      const body = await response.text();
      if (stream && !body.includes('[DONE]')) throw new Error(`The stream was cut short: ${body.slice(-200)}`);
      answered.set(response.headers.get('x-gateway-call-id')!, content);
      if (answered.size >= answersBeforeKill) killed ??= gateway.kill();
    }
  }
  const lanes = Array.from({ length: 16 }, (_, lane) =>
    connection(lane).catch((error) => killed ?? Promise.reject(error)),
  );
  await Promise.all(lanes).finally(gateway.kill);
  return answered;
}

/** The calls that the history lacks, or holds with another prompt or answer. */
export async function missingFrom(gateway: Served, answered: Map<string, string>): Promise<string[]> {
  const missing = new Map(answered);
  const response = await gateway.request('GET', '/api/dashboard/export?status=ok');
  for (const line of (await response.text()).split('\n').filter(Boolean)) {
    const { id, request, answer } = JSON.parse(line);
    const prompt = missing.get(id);
    if (request.messages[0].parts[0].text === prompt && answer[0].text === prompt) missing.delete(id);
  }
  return [...missing.keys()];
}
