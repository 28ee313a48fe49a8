import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Part } from '../../../src/core/request.ts';
import { Button, RunButton } from '../../components/button.tsx';
import { Checkbox, Form, Options, Select, TextArea } from '../../components/form.tsx';
import { Loaded, Notice, Progress, Section } from '../../components/layout.tsx';
import { speakerOf, Turn } from '../../components/messages.tsx';
import { withQuery } from '../../data/api.ts';
import { useResource } from '../../data/live.ts';
import { listTools, resultText } from '../../data/mcp.ts';
import { useTask } from '../../data/task.ts';
import { createStore, useStore } from '../../store.ts';
import { type Block, type ChatMessage, MAX_ROUNDS, runAgent, withPrompt } from './agent-loop.ts';

interface Providers {
  readonly providers: readonly { readonly name: string; readonly display: string; readonly isDefault: boolean }[];
}

/** Kept while the user looks at its calls in the audit. */
const conversation = createStore<readonly ChatMessage[]>([]);

export function Playground(): JSX.Element {
  const offer = useResource<Providers>('/api/llm/providers', ['providers', 'settings']);
  return (
    <Section title="Playground" hint={`The model may call the gateway's MCP tools, for up to ${MAX_ROUNDS} rounds.`}>
      <Loaded resource={offer}>{({ providers }) => <Chat providers={providers} />}</Loaded>
    </Section>
  );
}

function Chat({ providers }: Providers): JSX.Element {
  const messages = useStore(conversation);
  const [target, setTarget] = useState<{ provider?: string; model?: string }>(
    providers.length ? {} : { provider: 'echo' },
  );
  const [prompt, setPrompt] = useState('');
  const [useTools, setUseTools] = useState(true);
  const task = useTask();

  function send(): void {
    const start = withPrompt(messages, prompt);
    conversation.set(start);
    setPrompt('');
    task.start(async (signal) => {
      const tools = useTools ? (await listTools(signal)).filter(({ name }) => name !== 'authenticate_user') : [];
      const finished = await runAgent(start, { ...target, tools, signal, onMessages: conversation.set });
      if (!finished) throw new Error(`Stopped after ${MAX_ROUNDS} rounds of tool calls. Send a message to go on.`);
    });
  }
  function clear(): void {
    task.stop();
    conversation.set([]);
  }

  return (
    <Form onSubmit={send}>
      <div class="stack transcript" role="log" aria-label="Conversation">
        {messages.map(({ role, content }, at) => {
          const parts = content.map(toPart);
          return <Turn key={at} speaker={role === 'assistant' ? 'Answer' : speakerOf({ role, parts })} parts={parts} />;
        })}
      </div>
      {task.running && <Progress label="Waiting for the model" />}
      <Notice tone="bad">{task.error}</Notice>
      <TextArea
        bare
        label="Message"
        required
        placeholder="Ask something. Ctrl+Enter sends."
        value={prompt}
        onChange={setPrompt}
      />
      <div class="row">
        <Select
          bare
          label="Provider"
          value={target.provider ?? ''}
          onChange={(provider) => setTarget({ provider: provider || undefined })}
        >
          <option value="">Default provider</option>
          {providers.map(({ name, display }) => (
            <option key={name} value={name}>
              {display}
            </option>
          ))}
          <option value="echo">Echo (built in)</option>
        </Select>
        {target.provider && target.provider !== 'echo' && (
          <ModelPicker
            key={target.provider}
            provider={target.provider}
            model={target.model}
            onChange={(model) => setTarget({ ...target, model })}
          />
        )}
        <Checkbox label="Offer tools" value={useTools} onChange={setUseTools} />
        <span class="grow" />
        {messages.length > 0 && <Button label="Clear" onClick={clear} />}
        <RunButton task={task} icon="send" label="Send" />
      </div>
    </Form>
  );
}

function ModelPicker(props: { provider: string; model?: string; onChange: (model?: string) => void }): JSX.Element {
  const { provider, model = '', onChange } = props;
  const { data } = useResource<{ models: { name: string }[] }>(withQuery('/api/llm/models', { provider }), [
    'providers',
  ]);
  return (
    <Select bare label="Model" value={model} onChange={(name) => onChange(name || undefined)}>
      <option value="">Default model</option>
      <Options of={data?.models.map(({ name }) => name) ?? []} />
    </Select>
  );
}

function toPart(block: Block): Part {
  if (block.type === 'text') return block;
  if (block.type === 'tool_use')
    return { type: 'tool_call', id: block.id, name: block.name, arguments: JSON.stringify(block.input) };
  return {
    type: 'tool_result',
    callId: block.tool_use_id,
    isError: block.is_error,
    content: [{ type: 'text', text: resultText(block) }],
  };
}
