import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterGateway } from './reaper.ts';

export interface Scratch {
  readonly folder: string;
  readonly workingDirectory: string;
  remove(): Promise<void>;
}

/** Outside the home folder, whose name CLIs would tell their vendor and whose project files they would look for. */
function makeFolder(): Scratch {
  const folder = mkdtempSync(join(tmpdir(), 'llm-gateway-bridge-'));
  const workingDirectory = join(folder, 'empty');
  mkdirSync(workingDirectory);
  // Late enough that the children have been ended and write no more.
  const callOff = afterGateway('sleep 3; rm -rf -- "$1"', folder);
  return {
    folder,
    workingDirectory,
    async remove() {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      callOff();
    },
  };
}

/** Systems clear out temporary folders that lay unused for days, and a gateway runs for longer. It then takes a new one. */
export function createScratch(): Scratch {
  const made: Scratch[] = [];
  function intact(): Scratch {
    const last = made.at(-1);
    if (last && existsSync(last.workingDirectory)) return last;
    const fresh = makeFolder();
    made.push(fresh);
    return fresh;
  }
  return {
    get folder() {
      return intact().folder;
    },
    get workingDirectory() {
      return intact().workingDirectory;
    },
    remove: async () => void (await Promise.all(made.map(({ remove }) => remove()))),
  };
}
