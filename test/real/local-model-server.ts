import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { eventually, scratchDir } from '../support/gateway.ts';

/** HuggingFaceTB/SmolLM2-135M-Instruct */
export const CHAT_MODEL = 'smollm2';
/** sentence-transformers/all-MiniLM-L6-v2 */
export const EMBEDDING_MODEL = 'all-minilm';

/** The value of a variable that an installer prints. */
export function installed(variable: string, installer: string) {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. Run: eval "$(TOOLS=FOLDER .ci/install/${installer}.sh)"`);
  return value;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A real Ollama with the two models above. Give its `url` to a provider of kind `ollama`. */
export async function startOllama(settings: Record<string, string> = {}) {
  const program = installed('TEST_OLLAMA', 'local-model');
  const OLLAMA_MODELS = installed('TEST_OLLAMA_MODELS', 'local-model');
  const HOME = await scratchDir();
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { HOME, OLLAMA_HOST: url, OLLAMA_MODELS, OLLAMA_NO_CLOUD: '1', OLLAMA_NOPRUNE: '1', ...settings };
  const server = spawn(program, ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  server.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  await eventually(() => {
    if (server.exitCode !== null) throw new Error(`Ollama did not start: ${log}`);
    return fetch(`${url}/api/version`).catch(() => undefined);
  }).catch((error) => {
    server.kill();
    throw error;
  });
  return {
    url,
    async close() {
      server.kill();
      await exited;
      await rm(HOME, { recursive: true });
    },
  };
}
