import { readFile } from 'node:fs/promises';
import { builtFile } from '../../core/assets.ts';
import { identify } from '../access.ts';
import type { App, Owner, Services } from '../services.ts';

const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>LLM Gateway</title>
<link rel="stylesheet" href="dashboard.css">
<script type="module" src="dashboard.js"></script>
</head>
<body><div id="app"></div></body>
</html>
`;

const PAGE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

const FILES = { 'dashboard.js': 'text/javascript', 'dashboard.css': 'text/css', 'codicon.ttf': 'font/ttf' };

/** What needs no token. */
export function publicRoutes(app: App, { tokens, routing }: Services, owner: Owner): void {
  app.get('/health', async (c) => {
    const challenge = c.req.query('challenge');
    const caller = await identify(c.env.incoming.headers, tokens).catch(() => undefined);
    return c.json({
      status: 'ok',
      proof: challenge && owner.prove(challenge),
      breakers: caller && routing.dispatcher.breakers(),
    });
  });

  app.get('/', (c) => c.html(PAGE, 200, PAGE_HEADERS));
  app.get('/favicon.ico', (c) => c.body(null, 204));
  for (const [name, type] of Object.entries(FILES)) {
    app.get(`/${name}`, async (c) =>
      c.body(await readFile(builtFile(name)), 200, { ...PAGE_HEADERS, 'content-type': type }),
    );
  }
}
