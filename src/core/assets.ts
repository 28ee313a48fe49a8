import { createRequire } from 'node:module';

/** The path of a built file, from the bundle and from the source alike. */
export function builtFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}
