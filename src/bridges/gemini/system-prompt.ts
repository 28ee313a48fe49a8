import { writeFile } from 'node:fs/promises';

/** Gemini CLI fills these in. An invisible word joiner keeps them as the caller wrote them. */
const TEMPLATE = /\$(?=\{(AgentSkills|SubAgents|AvailableTools)\})/g;

/**
 * A process has one file for its system prompt, and all its sessions read that again whenever one is made. So calls
 * with the same prompt share the file, and another prompt waits until their requests have been `sent`.
 */
export function systemPromptTurns(file: string): (text: string, sent: Promise<void>) => Promise<void> {
  let latest = { text: '', written: Promise.resolve(), users: [] as Promise<void>[] };
  return (text, sent) => {
    if (text !== latest.text) {
      const free = Promise.allSettled([latest.written, ...latest.users]);
      latest = { text, written: free.then(() => writeFile(file, text.replace(TEMPLATE, '$\u2060'))), users: [] };
    }
    latest.users.push(sent);
    return latest.written;
  };
}
