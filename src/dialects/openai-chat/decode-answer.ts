import type { FinishReason, Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { AnswerReader } from '../codec.ts';
import { known, objectAt, unknownFields, unlessEmpty } from '../extras.ts';
import { each, optional } from '../fields.ts';
import { createSequencer, type Sequencer } from '../sequencer.ts';
import { malformed } from '../upstream-errors.ts';
import { type ChoiceReader, choiceReader } from './choice-reader.ts';
import { decodeUsage } from './usage.ts';

const ENVELOPE = known('id object created model choices usage obfuscation');

export function answerReader(out: Sequencer): AnswerReader {
  /** The first choice streams; the others wait their turn. */
  const choices = new Map<number, ChoiceReader>();
  let usage: Usage | undefined;
  let envelope: JsonObject | undefined;

  function readChoice(wire: JsonObject): void {
    const index = optional(wire, 'index', 'integer') ?? 0;
    const choice = choices.get(index) ?? choiceReader(index ? createSequencer() : out);
    choices.set(index, choice);
    choice.read(wire);
  }

  function event(chunk: JsonObject): void {
    const extra = unknownFields(chunk, ENVELOPE);
    if (!out.started) {
      const [id, model] = [optional(chunk, 'id', 'string') || undefined, optional(chunk, 'model', 'string')];
      out.start({ type: 'start', dialect: 'openai-chat', id, model, extra });
    }
    envelope = extra ?? envelope;
    each(chunk, 'choices', readChoice);
    const reported = objectAt(chunk, 'usage') ?? objectAt(objectAt(chunk, 'x_groq'), 'usage');
    if (reported) usage = decodeUsage(reported);
  }

  /** The usage follows the finish reason, so the answer ends only with the stream. */
  function end(saidDone: boolean): void {
    const ordered = [...choices].sort(([a], [b]) => a - b).map(([, choice]) => choice);
    if (!ordered.length || !(saidDone || ordered.every((choice) => choice.hasReason()))) return;
    let reason: FinishReason | undefined;
    const extras = ordered.map((choice) => {
      if (reason) out.emit([{ type: 'choice', reason }]);
      const ending = choice.end();
      if (choice.out !== out) out.emit(choice.out.take().filter(({ type }) => type !== 'start'));
      reason = ending.reason;
      return ending.extra;
    });
    const extra = unlessEmpty({ envelope, choices: extras.some(Boolean) ? extras : undefined });
    out.finish({ type: 'finish', reason: reason ?? 'stop', usage, extra });
  }

  return {
    event,
    end,
    whole(body) {
      event(body);
      if (!choices.size) throw malformed('it has no choices.');
      end(true);
    },
  };
}
