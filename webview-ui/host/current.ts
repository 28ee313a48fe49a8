import { browserHost } from './browser.ts';
import { editorHost } from './editor.ts';
import type { Host } from './host.ts';

export const host: Host = typeof acquireVsCodeApi === 'function' ? editorHost(acquireVsCodeApi()) : browserHost();
