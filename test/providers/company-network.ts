import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { folderForTest } from '../support/fixture.ts';
import { sendJson } from '../support/upstream.ts';
import { listen } from './support.ts';

/** A name that no DNS resolves, so only the proxy can reach it. */
export const VENDOR = 'vendor.test';

/** A proxy that stands in for the vendor behind it, under a certificate that nobody trusts yet. */
export async function companyNetwork() {
  const cwd = await folderForTest();
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=${VENDOR}`;
  execFileSync('openssl', command.split(' '), { cwd, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((file) => readFileSync(join(cwd, file), 'utf8'));
  const models = { data: [{ id: 'large' }] };
  const vendor = createSecureServer({ key, cert }, (_, response) =>
    sendJson(response, 200, models, { connection: 'close' }),
  );

  /** What the proxy was asked for, with the credentials that it was given. */
  const asked: [target?: string, credentials?: string][] = [];
  const proxy = createServer(({ url, headers }, response) => {
    asked.push([url, headers['proxy-authorization']]);
    sendJson(response, 200, models);
  });
  proxy.on('connect', ({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    vendor.emit('connection', socket);
  });
  return { proxyUrl: await listen(proxy), asked, cert: cert!, certFile: join(cwd, 'cert') };
}
