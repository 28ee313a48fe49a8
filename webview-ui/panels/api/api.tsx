import './api.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button, CopyButton } from '../../components/button.tsx';
import { EditorButton } from '../../components/editor-button.tsx';
import { Choices, ModelSelect } from '../../components/form.tsx';
import { Page, Section } from '../../components/layout.tsx';
import { toast } from '../../components/toast.tsx';
import { useModels } from '../../data/models.ts';
import { host } from '../../host/current.ts';
import { useStore } from '../../store.ts';
import { Playground } from './playground.tsx';
import { snippets } from './snippets.ts';
import { Tokens } from './tokens.tsx';

export function Api(): JSX.Element {
  const url = useStore(host.gateway)?.url ?? '';
  const addresses = { OpenAI: `${url}/v1`, Anthropic: url, MCP: `${url}/mcp` };
  return (
    <Page
      title="API"
      hint="One address for every client and SDK."
      actions={<EditorButton command="connectClient" icon="plug" label="Connect a client" />}
    >
      <dl class="addresses">
        {Object.entries(addresses).map(([name, address]) => (
          <div key={name} class="card">
            <dt class="muted">{name}</dt>
            <dd class="heading">
              <span>{address}</span>
              <CopyButton subject={`the ${name} address`} text={() => address} />
            </dd>
          </div>
        ))}
      </dl>
      <Playground />
      <Examples url={url} />
      <Tokens />
    </Page>
  );
}

function Examples({ url }: { url: string }): JSX.Element {
  const { data: models } = useModels();
  const [picked, setPicked] = useState<string>();
  const [title, setTitle] = useState('curl');
  const model = picked ?? (models?.advice ? 'echo' : 'default');
  const examples = snippets(url, model);
  const titles = Object.fromEntries(Object.keys(examples).map((key) => [key, key]));

  async function copy(): Promise<void> {
    await host.copyWithToken(examples[title] ?? '');
    toast('Copied, with your token filled in.');
  }

  return (
    <Section title="Examples" hint="Copying fills in your token, so each runs as it is.">
      <div class="row">
        <Choices label="Example" options={titles} value={title} onChange={setTitle} />
        <span class="grow" />
        {models && (
          <ModelSelect
            bare
            label="Model in the example"
            models={models}
            extra={['default', 'auto']}
            value={model}
            onChange={setPicked}
          />
        )}
        <Button icon="copy" label="Copy" subject="the example" onClick={copy} />
      </div>
      <pre class="text code">{examples[title]}</pre>
    </Section>
  );
}
