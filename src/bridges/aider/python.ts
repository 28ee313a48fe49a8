import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import which from 'which';
import { GatewayError } from '../../core/errors.ts';
import type { Cli } from '../bridge.ts';
import type { Program } from '../process/locate.ts';

/** In a script's first line, or inside the launcher that pip makes on Windows. */
const INTERPRETER = /#!"?((?:\/|[A-Za-z]:\\)[^\r\n"\0]*[\\/]python[\w.]*)/;

/** The Python that Aider is installed in: the one that its launcher names, or else the one beside it. */
export async function pythonOf({ bridge, program }: Cli): Promise<Program> {
  const launcher = await realpath(program.path);
  const named = INTERPRETER.exec(await readFile(launcher, 'utf8'))?.[1];
  const path = await which(named ?? join(dirname(launcher), 'python'), { nothrow: true });
  if (path) return { path, file: path, args: [] };
  const next = "Set this provider's `command` to the `aider` inside its virtual environment.";
  throw new GatewayError(
    'incompatible',
    `The Python that ${bridge.display} runs in was not found from ${launcher}. ${next}`,
  );
}
