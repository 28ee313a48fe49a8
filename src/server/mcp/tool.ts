import type * as z from 'zod';
import type { Caller } from '../../core/caller.ts';
import type { JsonObject } from '../../core/json.ts';

export interface ToolContext {
  readonly caller: Caller;
  /** The network address that the request came from. */
  readonly address: string;
  readonly signal: AbortSignal;
  /** Tells a client that asked for it how far the work is. The number must grow. */
  progress(done: number, message: string): Promise<void>;
}

/** A tool, in no SDK's terms. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: Input;
  readonly output: z.ZodObject;
  /** `model` calls a model and so spends quota. */
  readonly effect: 'read' | 'model' | 'write' | 'delete';
  /** Left out: every caller. */
  allows?(caller: Caller): boolean;
  run(input: z.output<Input>, context: ToolContext): Promise<object>;
  /** What a model reads of the result. Left out: its JSON. */
  text?(result: JsonObject): string;
}

/** Ties `run`'s parameter to `input`. */
export function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition as Tool;
}
