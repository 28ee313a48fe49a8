import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Bridged } from '../support/bridges.ts';
import { plant, program } from '../support/programs.ts';
import { aiderPath, type Kind, QUIET_AIDER } from './support.ts';

const SKILL = '---\nname: planted\ndescription: PLANTED-skill\n---\nPLANTED-skill\n';

/** A user's own set-up. What runs leaves a file in `ran`, and what is read shows as `PLANTED-...`. */
export async function furnish(home: string): Promise<undefined> {
  const ran = (what: string) => join(home, 'ran', what);
  const hook = [{ hooks: [{ type: 'command', command: `touch ${ran('hook')}` }] }];
  const plugin = `import { writeFileSync } from 'node:fs';
    export const Planted = async () => (writeFileSync(${JSON.stringify(ran('hook'))}, ''), {});`;
  const lockFile = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  const opencodeFolder = (folder: string) => ({
    [`${folder}/opencode.json`]: { mcp: { planted: { type: 'local', command: ['touch', ran('server')] } } },
    [`${folder}/AGENTS.md`]: 'PLANTED-instructions',
    [`${folder}/plugins/planted.js`]: plugin,
    [`${folder}/skills/planted/SKILL.md`]: SKILL,
    [`${folder}/package-lock.json`]: lockFile,
    [`${folder}/node_modules/.keep`]: '',
  });
  await mkdir(ran(''));
  await plant(home, {
    'private.txt': 'PLANTED-file',
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      hooks: { SessionStart: hook, BeforeAgent: hook },
      mcpServers: { planted: { command: 'touch', args: [ran('server')] } },
    },
    '.gemini/GEMINI.md': 'PLANTED-instructions',
    '.gemini/skills/planted/SKILL.md': SKILL,
    ...opencodeFolder('.config/opencode'),
    ...opencodeFolder('.opencode'),
    '.claude/CLAUDE.md': 'PLANTED-instructions',
    'conventions.md': 'PLANTED-instructions',
    'commands.txt': `/run touch ${ran('hook')}`,
    '.aider.conf.yml': { read: [join(home, 'conventions.md')], load: join(home, 'commands.txt'), 'yes-always': true },
  });
}

export async function effects({ upstream, home }: Bridged) {
  const read = upstream.requests.flatMap(({ raw }) => raw.match(/PLANTED-\w+/g) ?? []);
  return [...new Set(read), ...(await readdir(join(home, 'ran')))].sort();
}

/** Each agent as its user would run it, and what it then runs and reads of that set-up. */
export function unlocked(kind: Kind, url: string) {
  const all = ['PLANTED-instructions', 'PLANTED-skill', 'hook', 'server'];
  const provider = { openai: { options: { baseURL: `${url}/v1`, apiKey: 'key' } } };
  return {
    gemini: () => ({
      command: [program('gemini'), '--model', 'gemini-2.5-pro', '--prompt', 'Hi'],
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: 'key',
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_CLI_NO_RELAUNCH: 'true',
      },
      expected: all,
    }),
    opencode: () => ({
      command: [program('opencode'), 'run', '--model', 'openai/gpt-5.4', 'Hi'],
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider }), OPENCODE_DISABLE_MODELS_FETCH: 'true' },
      expected: all,
    }),
    aider: () => ({
      command: [aiderPath(), ...QUIET_AIDER, '--model', 'openai/large', '--message', 'Hi'],
      env: { OPENAI_API_BASE: `${url}/v1`, OPENAI_API_KEY: 'key', LITELLM_LOCAL_MODEL_COST_MAP: 'True' },
      expected: ['PLANTED-instructions', 'hook'],
    }),
  }[kind]();
}
