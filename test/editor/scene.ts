import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { startUpstream, type Upstream } from '../support/upstream.ts';
import { type Editor, type EditorOptions, startEditor } from './code-server.ts';
import { BUILT, createProfile, type Profile } from './profile.ts';

interface SceneOptions {
  /** The gateway's workspace.yaml, given the scripted vendor's address. */
  settings?(url: string): object;
  editor?(profile: Profile): EditorOptions;
}

/** One user's editor and one scripted vendor for the tests around it, which continue each other's story. */
export function withEditor({ settings, editor }: SceneOptions = {}) {
  const scene = {} as { upstream: Upstream; profile: Profile; editor: Editor };
  before(async () => {
    scene.upstream = await startUpstream();
    scene.profile = await createProfile(settings?.(scene.upstream.url));
    scene.editor = await startEditor(scene.profile, editor?.(scene.profile));
  });
  afterEach(async function () {
    if (this.currentTest?.state !== 'failed') return;
    await cp(join(scene.profile.root, 'editor/logs'), join(BUILT, 'failures/logs'), { recursive: true });
    for (const [at, page] of scene.editor.context.pages().entries()) {
      await page.screenshot({ path: join(BUILT, 'failures', `${this.currentTest.title} ${at}.png`) });
    }
  });
  after(async () => {
    await scene.editor?.close();
    await scene.upstream.close();
    await scene.profile.remove();
  });
  return scene;
}

export const ask = (model: string, content = 'Hello') => ({ model, messages: [{ role: 'user' as const, content }] });
