import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';

/** Where nobody can be asked, the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) {
    console.log(`${question} Not without a terminal to ask in; pass --yes.`);
    return false;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}

/** Typed twice and unseen in a terminal; otherwise the first line of standard input. Never an argument, which others can see. */
export async function askPassword(): Promise<string> {
  const { isTTY } = process.stdin;
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: unseen, terminal: isTTY });
  const lines = terminal[Symbol.asyncIterator]();
  async function ask(question: string): Promise<string> {
    if (isTTY) process.stderr.write(question);
    const { value = '' } = await lines.next();
    if (isTTY) process.stderr.write('\n');
    // PowerShell and Notepad put a byte-order mark first.
    return value.replace(/^\uFEFF/, '');
  }
  try {
    const password = await ask('Password: ');
    if (isTTY && password && password !== (await ask('Again: '))) throw new Error('The two passwords differ.');
    return password;
  } finally {
    terminal.close();
  }
}
