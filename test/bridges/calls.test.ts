import assert from 'node:assert/strict';
import { capFilter } from '../../src/bridges/cap.ts';
import { fitRequest } from '../../src/bridges/fit.ts';
import { createGate } from '../../src/bridges/gate.ts';
import { createWaitingRoom } from '../../src/bridges/waiting.ts';
import { partEvents } from '../../src/core/answer.ts';
import { type ChatRequest, promptRequest, systemText, textMessage } from '../../src/core/request.ts';

const tools = ['read', 'write'].map((name) => ({ name, parameters: { type: 'object' } }));

describe("a bridge's queue", () => {
  it('gives the place of a call that was cancelled to the next', async () => {
    const enter = createGate('CLI', () => ({ concurrency: 1, queue: 1 }));
    const [patient, impatient] = [new AbortController(), new AbortController()];
    const leave = await enter(patient.signal);
    const cancelled = enter(impatient.signal);
    await assert.rejects(enter(patient.signal), { status: 429 });
    impatient.abort();
    await assert.rejects(cancelled, { name: 'AbortError' });
    const next = enter(patient.signal);
    leave();
    await next;
  });
});

describe('waiting conversations', () => {
  const caller = { user: 'ann', name: 'cline' } as any;
  const call = { type: 'tool_call', id: 'call_1', name: 'read', arguments: '{"a": 1}' } as const;
  const result = (callId: string) => ({ role: 'user', parts: [{ type: 'tool_result', callId, content: [] }] }) as const;
  const roomFor = (conversations: number) => createWaitingRoom(() => ({ conversations, conversationSeconds: 60 }));

  it('are found whatever the spacing of echoed arguments, but only by the results that they wait for', () => {
    const [room, request, live] = [roomFor(1), promptRequest('m', 'Go.'), { close() {} }];
    room.keep(caller, request, [call], live);
    const echo = { role: 'assistant', parts: [{ ...call, arguments: '{"a":1}' }] } as const;
    const next = (id: string) => ({ ...request, messages: [...request.messages, echo, result(id)] });
    assert.equal(room.take(caller, next('call_2')), undefined);
    assert.equal(room.take(caller, { ...next('call_1'), model: 'other' }), undefined);
    assert.deepEqual(room.take(caller, next('call_1')), { live, added: [result('call_1')] });
    assert.equal(room.take(caller, next('call_1')), undefined);
  });

  it('make room by closing those that have had their answer first, then the oldest', () => {
    const room = roomFor(2);
    const closed: string[] = [];
    for (const name of ['first', 'answered', 'second', 'third']) {
      const answer = name === 'answered' ? { type: 'text' as const, text: 'Done.' } : call;
      room.keep(caller, promptRequest('m', name), [answer], { close: () => closed.push(name) });
    }
    assert.deepEqual(closed, ['answered', 'first']);
  });
});

describe('what a CLI cannot do', () => {
  function fit(more: Partial<ChatRequest>) {
    const dropped = new Set<string>();
    const request = fitRequest([], { ...promptRequest('m', 'Go.'), tools, ...more }, dropped);
    return { tools: request.tools.map(({ name }) => name), system: systemText(request), dropped: [...dropped] };
  }

  it('is asked for in words and reported: a forced tool, and JSON', () => {
    assert.deepEqual(fit({ toolChoice: { name: 'write' } }), {
      tools: ['write'],
      system: 'Answer by calling a tool.',
      dropped: ['tool_choice'],
    });
    assert.deepEqual(fit({ toolChoice: 'none', format: { type: 'json' } }), {
      tools: [],
      system: 'Answer with nothing but JSON.',
      dropped: ['response_format'],
    });
  });

  it("is refused: continuing the assistant's turn", () => {
    const messages = [textMessage('user', 'Go.'), textMessage('assistant', 'Well,')];
    assert.throws(() => fit({ messages }), { kind: 'unsupported' });
    assert.throws(() => fit({ messages: [...messages, textMessage('system', ' ')] }), /ends with the assistant's turn/);
  });

  it('caps the output between characters, and spares the reasoning', () => {
    const thought = partEvents({ type: 'reasoning', text: 'A long thought.' });
    assert.deepEqual(capFilter(1)([...thought, ...partEvents({ type: 'text', text: 'a🌍b' })]), [
      ...thought,
      ...partEvents({ type: 'text', text: 'a' }),
      { type: 'finish', reason: 'length' },
    ]);
  });
});
