import { readFile } from 'node:fs/promises';

const SHARING_STATE =
  /node_modules[\\/](zod[\\/]v4[\\/]core[\\/](core|registries)|signal-exit[\\/]dist[\\/]\w+[\\/]index)\.js$/;

/**
 * These libraries keep state on `globalThis`, where another extension's copy would share it: that extension's zod
 * would reword our errors, and ours its. Each file gets a `globalThis` of its own.
 */
export const privateGlobals = {
  name: 'private-globals',
  setup(build) {
    build.onLoad({ filter: SHARING_STATE }, async ({ path }) => ({
      contents: `const globalThis = { process: require('node:process') };${await readFile(path, 'utf8')}`,
    }));
  },
};
