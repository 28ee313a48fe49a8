import { OWNER } from '../core/caller.ts';
import type { ErrorKind } from '../core/errors.ts';
import { memoize } from '../core/memo.ts';
import type { Operation, Provider, Target } from '../core/provider.ts';
import type { Message, Part } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { RouteQuery } from './contract.ts';
import type { RoutingSettings } from './settings.ts';

export interface Obstacle {
  readonly kind: ErrorKind;
  readonly message: string;
}

const ACTIVITY: Readonly<Record<Operation, string>> = {
  chat: 'chat',
  completion: 'complete raw text',
  embedding: 'make embeddings',
  speech: 'speak',
  transcription: 'transcribe',
};

function isImage(part: Part): boolean {
  return part.type === 'image' || (part.type === 'tool_result' && part.content.some(isImage));
}

const hasImage = memoize((message: Message) => message.parts.some(isImage));

/** A subscription is one person's, and is never served to another. */
export function serves(provider: Provider, user: string): boolean {
  return provider.billing !== 'subscription' || user === OWNER;
}

export function performs({ provider, model }: Target, operation: Operation): boolean {
  if (model.operations && !model.operations.includes(operation)) return false;
  if (operation === 'chat') return provider.chat !== undefined;
  if (operation === 'completion') return provider.complete !== undefined;
  return operation !== 'embedding' || provider.embed !== undefined;
}

/** Why a model must not get this call. What is unknown about it is no obstacle. */
export function obstacleTo(target: Target, query: RouteQuery, settings: RoutingSettings): Obstacle | undefined {
  const { id, provider, model } = target;
  const { request, operation, caller } = query;
  if (!serves(provider, caller.user)) {
    return { kind: 'forbidden', message: `${id} draws on a subscription, which serves only the gateway's owner.` };
  }
  if (!performs(target, operation)) return unsupported(`${id} cannot ${ACTIVITY[operation]}.`);
  if (
    operation === 'completion' &&
    provider.billing === 'subscription' &&
    !settings.routing.completionsOnSubscription
  ) {
    return unsupported(
      `${id} draws on a subscription, which tab completion would soon use up. ` +
        'Name another model, or set routing.completionsOnSubscription.',
    );
  }
  if (model.tools === false && request.tools.length && request.toolChoice !== 'none') {
    return unsupported(`${id} cannot call tools.`);
  }
  if (model.images === false && request.messages.some(hasImage)) return unsupported(`${id} cannot read images.`);
  return undefined;
}

function unsupported(message: string): Obstacle {
  return { kind: 'unsupported', message };
}

/** By an estimate, so it may choose between models, but only the upstream can refuse a prompt as too long. */
export function fits({ model }: Target, { request }: RouteQuery): boolean {
  return model.contextTokens === undefined || estimateTokens.request(request) < model.contextTokens;
}
