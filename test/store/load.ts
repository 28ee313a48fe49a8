import type { ServedCli } from '../support/cli.ts';

/** Calls `echo` on several connections, kills the gateway amid them, and gives the prompt of each call that was answered whole. */
export async function killUnderLoad(gateway: ServedCli, answersBeforeKill: number): Promise<Map<string, string>> {
  const answered = new Map<string, string>();
  let killed: Promise<unknown> | undefined;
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
  await Promise.all(lanes).finally(() => gateway.kill());
  return answered;
}

/** The calls that the history lacks, or holds with another prompt or answer. */
export async function missingFrom(gateway: ServedCli, answered: Map<string, string>): Promise<string[]> {
  const missing = new Map(answered);
  const response = await gateway.request('GET', '/api/dashboard/export?status=ok');
  for (const line of (await response.text()).split('\n').filter(Boolean)) {
    const { id, request, answer } = JSON.parse(line);
    const prompt = missing.get(id);
    if (request.messages[0].parts[0].text === prompt && answer[0].text === prompt) missing.delete(id);
  }
  return [...missing.keys()];
}
